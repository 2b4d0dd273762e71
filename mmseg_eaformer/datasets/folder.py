"""Your own pictures."""

import logging
from pathlib import Path
from typing import Any

from mmengine.logging import print_log
from mmseg.registry import DATASETS

from eaformer.files import PathLike
from eaformer.images.pictures import find_pictures
from eaformer.labels.alignment import Frame
from eaformer.labels.label_formats import read_mask
from eaformer.labels.pairing import (
    LabelledPicture,
    Pairing,
    mask_labels,
    pair,
    pictures_by_name,
    polygon_labels,
)

from .base import TextDataset
from .loading import Fields

_SPLITS = ("train", "val", "test")


def splits_of(root: Path) -> list[str | None]:
    """The splits in a folder, or ``[None]`` if its pictures are not split."""
    found: list[str | None] = [split for split in _SPLITS if (root / split).is_dir()]
    return found if found and not (root / "images").is_dir() else [None]


@DATASETS.register_module()
class TextFolderDataset(TextDataset):
    """``<split>/images`` with ``masks``, ``polygons`` or both beside it. ``split=None`` reads the root.

    Args:
        drawn_masks: A folder of model-labelled strokes, for the pictures that have only polygons.
        **options: Those of ``TextDataset``.
    """

    LAYOUT = (
        "train/images/ with train/masks/ or train/polygons/ beside it, and the same for val; "
        "or, with split=None, images/ with masks/ or polygons/"
    )

    def __init__(
        self,
        data_root: PathLike,
        split: str | None = "train",
        drawn_masks: PathLike | None = None,
        **options: Any,
    ) -> None:
        self.drawn_masks = drawn_masks
        super().__init__(data_root, split, **options)

    def read_targets(self, picture: LabelledPicture, frame: Frame) -> Fields:
        targets = super().read_targets(picture, frame)
        if self.drawn_masks is not None and picture.mask is None:
            path = Path(self.drawn_masks, f"{picture.name}.png")
            targets["gt_seg_map"] = read_mask(path, "0/1/255")
            frame.require_displayed_size(targets["gt_seg_map"].shape, path)
        return targets

    def pair_files(self) -> Pairing:
        folder = self.root / (self.split or "")
        pictures = pictures_by_name(self.require(folder / "images"))
        masks, polygons = folder / "masks", folder / "polygons"
        if not (masks.is_dir() or polygons.is_dir()):
            raise self.missing_data(f"Neither {masks} nor {polygons} exists")
        outlines, unreadable = polygon_labels(polygons) if polygons.is_dir() else ([], [])
        pairing = pair(pictures, mask_labels(masks) if masks.is_dir() else [], outlines)
        pairing.problems += unreadable
        pairing.problems += [
            f"{path} has no label. Expected {path.stem}.png in {masks} or {path.stem}.txt in {polygons}; "
            "for a picture without text, a blank mask or an empty file."
            for path in pairing.unlabelled
        ]
        if pairing.unused:
            first = pairing.unused[0]
            message = f"{len(pairing.unused)} labels have no picture, such as {first.name!r} in {first.path}."
            print_log(message, logger="current", level=logging.WARNING)
        return pairing

    def masks_of_other_splits(self) -> list[Path]:
        if not self.split:
            return []
        folders = [self.root / split / "masks" for split in _SPLITS if split != self.split]
        return [path for folder in folders if folder.is_dir() for path in find_pictures(folder)]
