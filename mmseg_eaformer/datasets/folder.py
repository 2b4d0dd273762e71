"""Your own pictures."""

from pathlib import Path
from typing import Any

from mmseg.registry import DATASETS

from eaformer.files import PathLike
from eaformer.labels.alignment import Frame
from eaformer.labels.label_formats import read_mask
from eaformer.labels.layout import LAYOUTS, MissingDataError, find_layout, masks_of_other_splits, pair_folder
from eaformer.labels.pairing import LabelledPicture, Pairing

from .base import TextDataset
from .loading import Fields


@DATASETS.register_module()
class TextFolderDataset(TextDataset):
    """A folder in any layout that ``eaformer.labels.layout`` knows. ``split=None`` reads it as one set.

    Args:
        drawn_masks: A folder of model-labelled strokes, for the pictures that have only polygons.
        **options: Those of ``TextDataset``.
    """

    LAYOUT = LAYOUTS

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
        if self.drawn_masks is not None and not self.reader.has_strokes(picture):
            path = Path(self.drawn_masks, f"{picture.name}.png")
            targets["gt_seg_map"] = read_mask(path, "0/1/255")
            frame.require_displayed_size(targets["gt_seg_map"].shape, path)
        return targets

    def pair_files(self) -> Pairing:
        try:
            return pair_folder(find_layout(self.root, self.split))
        except MissingDataError as error:
            raise self.missing_data(str(error).removesuffix(".")) from error

    def masks_of_other_splits(self) -> list[Path]:
        return masks_of_other_splits(find_layout(self.root, self.split))
