"""Reading the labels of one set, all in one format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import InputError
from .alignment import LABEL_ORIENTATIONS, Frame, align_mask, align_regions
from .format_survey import choose_label_format, inversion
from .label_formats import to_labels
from .masks import MaskFile, MaskFiles
from .pairing import LabelledPicture
from .pixel_regions import look_like_strokes
from .regions import Region, area_map

SHAPES = ("words", "strokes")  # what the regions in polygon files outline

Labels = tuple[np.ndarray | None, tuple[Region, ...] | None]  # a picture's mask and its regions


@dataclass
class LabelReader:
    """The labels settle ``label_format`` and ``shapes`` unless these are named."""

    label_format: str | None = None
    label_orientation: str | None = None
    shapes: str | None = None
    files: MaskFiles = field(default_factory=MaskFiles)

    def __post_init__(self) -> None:
        if self.label_orientation not in (None, *LABEL_ORIENTATIONS):
            raise InputError(f"label_orientation is 'displayed' or 'stored', not {self.label_orientation!r}.")
        if self.shapes not in (None, *SHAPES):
            raise InputError(f"shapes is 'words' or 'strokes', not {self.shapes!r}.")
        self._named_format = self.label_format

    def settle(self, pictures: Sequence[LabelledPicture], masks_of_other_splits: Sequence[Path] = ()) -> None:
        """Choose what was not named."""
        self.settle_format([picture.mask for picture in pictures if picture.mask], masks_of_other_splits)
        outlined = [picture.polygons for picture in pictures if picture.polygons and not picture.mask]
        legible = [region for polygons in outlined for region in polygons.regions if not region.ignored]
        self.shapes = self.shapes or ("strokes" if look_like_strokes(legible) else "words")

    def settle_format(self, masks: Sequence[Path], other_splits: Sequence[Path] = ()) -> None:
        """Choose ``label_format`` by the masks, or check the named one against them."""
        self.label_format = choose_label_format(masks, self._named_format, other_splits, self.files.peek)

    def has_strokes(self, picture: LabelledPicture) -> bool:
        return picture.mask is not None or self.shapes == "strokes"

    def to_labels(self, mask: MaskFile, path: Path) -> np.ndarray:
        assert self.label_format is not None
        labels = to_labels(mask, self.label_format, path)
        if not self._named_format and (problem := inversion(labels, self.label_format, path)):
            raise InputError(problem)
        return labels

    def read(self, picture: LabelledPicture, frame: Frame) -> Labels:
        """As the picture is displayed."""
        labels, orientation = None, self.label_orientation
        if picture.mask is not None:
            mask = self.files.read(picture.mask)
            labels = self.to_labels(mask, picture.mask)
            preferred = "displayed" if mask.turned else orientation
            labels, followed = align_mask(labels, picture.mask, frame, preferred)
            orientation = followed or orientation
        if picture.polygons is None:
            return labels, None
        regions = align_regions(picture.polygons, frame, orientation)
        if labels is None and self.shapes == "strokes":
            return area_map(regions, frame.shape), None
        return labels, regions
