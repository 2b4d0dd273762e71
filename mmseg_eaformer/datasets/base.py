"""What every text data set shares."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.logging import print_log
from mmseg.datasets import BaseSegDataset

from eaformer.errors import InputError
from eaformer.files import PathLike
from eaformer.labels.alignment import Frame
from eaformer.labels.pairing import LabelledPicture, Pairing, raise_problems
from eaformer.labels.reader import LabelReader
from eaformer.labels.regions import area_map

from .cache import DecodedCache
from .loading import Fields, LoadLabels, with_own_loaders
from .polygon_targets import background_only_map

METAINFO = dict(classes=("background", "text"), palette=[[0, 0, 0], [255, 64, 64]])


class TextDataset(BaseSegDataset):
    """Labelled pictures on disk. A subclass describes its layout and pairs the files.

    Args:
        data_root: The data set's folder.
        split: ``"train"``, ``"val"`` or ``"test"``.
        pipeline: Transforms. ``LoadImageFromFile`` and ``LoadAnnotations`` are replaced by this package's.
        label_format: A name from ``eaformer.labels.label_formats``. By default the masks settle it.
        label_orientation: ``"displayed"`` or ``"stored"``: which pixels of an EXIF-rotated photo its labels
            follow, where the sizes cannot tell.
        shapes: ``"words"`` or ``"strokes"``: what the regions in polygon files outline. By default words,
            unless they are painted masks that look like letters.
        cache_megabytes: Memory for decoded pictures and labels, in each process that loads data.
        **base_options: Those of mmseg's ``BaseSegDataset``, such as ``indices`` and ``lazy_init``.
    """

    METAINFO = METAINFO
    LAYOUT: str
    READER = LabelReader

    def __init__(
        self,
        data_root: PathLike,
        split: str | None = "train",
        pipeline: Sequence[Any] = (),
        label_format: str | None = None,
        label_orientation: str | None = None,
        cache_megabytes: float = 0,
        shapes: str | None = None,
        **base_options: Any,
    ) -> None:
        if base_options.get("reduce_zero_label"):
            raise InputError("reduce_zero_label=True would drop the background class. Remove it.")
        self.root = Path(data_root).expanduser()
        self.split = split
        self.reader = self.READER(label_format, label_orientation, shapes)
        # A copy, because TestTimeAug builds its steps into the lists that it is given.
        super().__init__(data_root=str(self.root), pipeline=copy.deepcopy(list(pipeline)), **base_options)
        labels = LoadLabels(DecodedCache(cache_megabytes), self.read_targets)
        self.pipeline.transforms = [with_own_loaders(step, labels) for step in self.pipeline.transforms]

    @property
    def label_format(self) -> str | None:
        return self.reader.label_format

    def pair_files(self) -> Pairing:
        """The split's files, with every problem that shows without decoding a picture."""
        raise NotImplementedError

    def sound_pairing(self) -> Pairing:
        """As ``pair_files``, but any problem is an error."""
        pairing = self.pair_files()
        raise_problems(pairing.problems)
        self.require_pictures(pairing)
        return pairing

    def require_pictures(self, pairing: Pairing) -> None:
        if not pairing.labelled:
            raise self.missing_data(f"{self.place} has no labelled pictures")

    def masks_of_other_splits(self) -> list[Path]:
        return []

    def read_targets(self, picture: LabelledPicture, frame: Frame) -> Fields:
        """``gt_seg_map``; with polygons ``gt_area_map``; and with nothing but polygons ``ori_regions``."""
        labels, regions = self.reader.read(picture, frame)
        if regions is None:
            return dict(gt_seg_map=labels)
        area = area_map(regions, frame.shape)
        if labels is not None:
            return dict(gt_seg_map=labels, gt_area_map=area)
        return dict(
            gt_seg_map=background_only_map(regions, frame.shape), gt_area_map=area, ori_regions=regions
        )

    def load_data_list(self) -> list[Fields]:
        pairing = self.sound_pairing()
        unused = [
            f"{len(pairing.unused)} labels have no picture, such as {label.name!r} in {label.path}."
            for label in pairing.unused[:1]
        ]
        for warning in pairing.notes + unused:
            print_log(warning, logger="current", level=logging.WARNING)
        self.reader.settle(pairing.labelled, self.masks_of_other_splits())
        masks = sum(picture.mask is not None for picture in pairing.labelled)
        print_log(
            f"{self.place}: {len(pairing.labelled)} pictures"
            + (
                f", {masks} with masks in label format {self.label_format!r}"
                if masks
                else f", outlines of {self.reader.shapes}"
            ),
            logger="current",
        )
        return [self._data_info(picture) for picture in pairing.labelled]

    def require(self, path: Path) -> Path:
        if not path.exists():
            raise self.missing_data(f"{path if self.root.exists() else self.root} does not exist")
        return path

    def missing_data(self, cause: str) -> InputError:
        return InputError(
            f"{cause}. Set the environment variable EAFORMER_DATA, or data_root in the config, to the folder "
            f"that holds the data. {type(self).__name__} expects in it: {self.LAYOUT}."
        )

    @property
    def place(self) -> str:
        return f"Split {self.split!r} of {self.root}" if self.split else str(self.root)

    @staticmethod
    def _data_info(picture: LabelledPicture) -> Fields:
        return dict(
            img_path=str(picture.path),
            seg_map_path=str(picture.mask) if picture.mask else None,
            sample_name=picture.name,
            labelled_picture=picture,
            label_map=None,
            reduce_zero_label=False,
            seg_fields=[],
        )
