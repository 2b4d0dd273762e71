"""Your own pictures."""

import logging
from pathlib import Path

from mmengine.logging import print_log
from mmseg.registry import DATASETS

from ..io.pairing import Pairing, mask_labels, pair, pictures_by_name, polygon_labels
from ..io.pictures import find_pictures
from .base import TextDataset


@DATASETS.register_module()
class TextFolderDataset(TextDataset):
    """``<split>/images`` with ``masks``, ``polygons`` or both beside it. ``split=None`` reads the root."""

    LAYOUT = (
        "train/images/ with train/masks/ or train/polygons/ beside it, and the same for val; "
        "or, with split=None, images/ with masks/ or polygons/"
    )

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
        folders = [self.root / split / "masks" for split in ("train", "val", "test") if split != self.split]
        return [path for folder in folders if folder.is_dir() for path in find_pictures(folder)]
