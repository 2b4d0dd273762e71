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

__all__ = [
    "BTSDataset",
    "COCOTSDataset",
    "HierTextDataset",
    "ICDAR13Dataset",
    "MLTSDataset",
    "TextFolderDataset",
    "TextSegDataset",
    "TotalTextDataset",
]
