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
from .hints import AddWordCores, PackTextHints
from .synthetic import SavedSyntheticTextDataset, SyntheticTextDataset
from .transforms import PackTextInputs, RandomLook, RandomScaledCrop, RandomShowThrough, ResizeToArea

__all__ = [
    "AddWordCores",
    "BTSDataset",
    "COCOTSDataset",
    "HierTextDataset",
    "ICDAR13Dataset",
    "MLTSDataset",
    "PackTextHints",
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
