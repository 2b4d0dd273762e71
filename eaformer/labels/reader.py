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
from .regions import Region

Labels = tuple[np.ndarray | None, tuple[Region, ...] | None]  # a picture's mask and its regions


@dataclass
class LabelReader:
    """The masks settle ``label_format`` unless it is named. ``label_orientation`` is for rotated photos."""

    label_format: str | None = None
    label_orientation: str | None = None
    files: MaskFiles = field(default_factory=MaskFiles)

    def __post_init__(self) -> None:
        if self.label_orientation not in (None, *LABEL_ORIENTATIONS):
            raise InputError(f"label_orientation is 'displayed' or 'stored', not {self.label_orientation!r}.")
        self._named_format = self.label_format

    def settle_format(self, masks: Sequence[Path], other_splits: Sequence[Path] = ()) -> None:
        """Choose ``label_format`` by the masks, or check the named one against them."""
        self.label_format = choose_label_format(masks, self._named_format, other_splits, self.files.peek)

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
        return labels, align_regions(picture.polygons, frame, orientation)
