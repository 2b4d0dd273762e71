"""Benchmarks, the folder data set and transforms."""

from .benchmarks import (
    BTSDataset,
    COCOTSDataset,
    HierTextDataset,
    ICDAR13Dataset,
    MLTSDataset,
    TextSegDataset,
    TotalTextDataset,
)
from .folder import TextFolderDataset
from .synthetic import SavedSyntheticTextDataset, SyntheticTextDataset
from .transforms import PackTextInputs, RandomLook, RandomScaledCrop, RandomShowThrough, ResizeToArea

__all__ = [
    "BTSDataset",
    "COCOTSDataset",
    "HierTextDataset",
    "ICDAR13Dataset",
    "MLTSDataset",
    "PackTextInputs",
    "RandomLook",
    "RandomScaledCrop",
    "RandomShowThrough",
    "ResizeToArea",
    "SavedSyntheticTextDataset",
    "SyntheticTextDataset",
    "TextFolderDataset",
    "TextSegDataset",
    "TotalTextDataset",
]
