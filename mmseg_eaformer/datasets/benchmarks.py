"""The public benchmarks, each in the layout in which it is handed out."""

import re
from pathlib import Path
from typing import Any

from mmseg.registry import DATASETS

from eaformer.errors import InputError
from eaformer.files import PathLike, read_json
from eaformer.labels.pairing import Label, Pairing, mask_labels, pair, pictures_by_name

from .base import TextDataset
from .icdar13_labels import CharacterReader


class BenchmarkDataset(TextDataset):
    """A benchmark. Takes the options of ``TextDataset``, and one more.

    Args:
        label_dir: Other labels for the same pictures, absolute or below ``data_root``. They lie in it
            directly or in the benchmark's subfolder for the split, and settle their own format.
    """

    SPLITS: dict[str, str]  # our name -> the benchmark's, which fills {split} in the folder names
    PICTURE_DIR = ""
    LABEL_DIR = ""
    LABEL_SUBDIR = ""
    LABEL_FORMAT: str | None
    PARTLY_LABELLED = False

    def __init__(
        self,
        data_root: PathLike,
        split: str = "train",
        label_dir: PathLike | None = None,
        label_format: str | None = None,
        label_orientation: str = "stored",
        **options: Any,
    ) -> None:
        if split not in self.SPLITS:
            raise InputError(f"{type(self).__name__} has the splits {', '.join(self.SPLITS)}, not {split!r}.")
        self.split_name = self.SPLITS[split]
        self.label_dir = label_dir
        label_format = label_format or (self.LABEL_FORMAT if label_dir is None else None)
        super().__init__(
            data_root, split, label_format=label_format, label_orientation=label_orientation, **options
        )

    def pair_files(self) -> Pairing:
        # All splits' pictures are paired, so that the masks of one do not seem left over in another.
        pictures = self.list_pictures()
        own = set(self.select(pictures))
        pairing = pair(pictures, self.list_masks())
        pairing.labelled = [picture for picture in pairing.labelled if picture.path in own]
        pairing.unlabelled = [path for path in pairing.unlabelled if path in own]
        if self.label_dir and "{split}" in self.PICTURE_DIR:  # one folder may hold every split's masks
            for split_name in self.SPLITS.values():
                if (folder := self.root / self.PICTURE_DIR.format(split=split_name)).is_dir():
                    pairing.unused = pair(pictures_by_name(folder), pairing.unused).unused
        if not self.PARTLY_LABELLED:
            folder = self.mask_folder()
            pairing.problems += [f"{path} has no mask in {folder}." for path in pairing.unlabelled]
        return pairing

    def list_pictures(self) -> dict[str, Path]:
        return pictures_by_name(self.require(self._below_root(self.PICTURE_DIR)))

    def select(self, pictures: dict[str, Path]) -> list[Path]:
        """This split's pictures, where the splits share a folder."""
        return list(pictures.values())

    def list_masks(self) -> list[Label]:
        return mask_labels(self.mask_folder())

    def mask_folder(self) -> Path:
        subfolder = self.LABEL_SUBDIR.format(split=self.split_name)
        if self.label_dir is None:
            return self.require(self._label_root() / subfolder)
        folder = self.require(self.root / self.label_dir)
        return folder / subfolder if (folder / subfolder).is_dir() else folder

    def _below_root(self, pattern: str) -> Path:
        return self.root / pattern.format(split=self.split_name)

    def _label_root(self) -> Path:
        """In any case: the makers write ``COCO_TS_labels`` and TexRNet ``coco_ts_labels``."""
        exact = self.root / self.LABEL_DIR
        others = (path for path in sorted(self.root.glob("*")) if path.name.lower() == self.LABEL_DIR.lower())
        return exact if exact.exists() else next(others, exact)


@DATASETS.register_module()
class TextSegDataset(BenchmarkDataset):
    """Its labels exist in two revisions. ``label_dir="semantic_label_v1"`` reads those of TexRNet's paper."""

    LAYOUT = "image/<id>.jpg, semantic_label/<id>_maskfg.png and split.json"
    SPLITS = dict(train="train", val="val", test="test")
    PICTURE_DIR = "image"
    LABEL_DIR = "semantic_label"
    LABEL_FORMAT = "textseg"

    def select(self, pictures: dict[str, Path]) -> list[Path]:
        path = self.require(self.root / "split.json")
        splits = read_json(path)
        if not isinstance(splits, dict) or not isinstance(splits.get(self.split_name), list):
            raise InputError(f"{path} has no list of ids under {self.split_name!r}.")
        by_id = {picture.stem: picture for picture in pictures.values()}
        ids = sorted(map(str, splits[self.split_name]))
        if missing := [name for name in ids if name not in by_id]:
            folder = self.root / self.PICTURE_DIR
            raise InputError(
                f"{folder} lacks {len(missing)} pictures that {path} lists, such as {missing[0]}."
            )
        return [by_id[name] for name in ids]


@DATASETS.register_module()
class BTSDataset(BenchmarkDataset):
    LAYOUT = "BTS_{TRAIN,VAL,TEST}/, each with image/<id>.jpg and semantic_label/<id>_maskfg.png"
    SPLITS = dict(train="BTS_TRAIN", val="BTS_VAL", test="BTS_TEST")
    PICTURE_DIR = "{split}/image"
    LABEL_SUBDIR = "{split}/semantic_label"
    LABEL_FORMAT = None  # not published, so the masks settle it

    def pair_files(self) -> Pairing:
        pairing = super().pair_files()
        validation = self.root / self.PICTURE_DIR.format(split=self.SPLITS["val"])
        count = len(pictures_by_name(validation)) if self.split == "train" and validation.is_dir() else 0
        if count > len(pairing.labelled):
            pairing.notes.append(
                f"BTS_VAL has {count} pictures and BTS_TRAIN only {len(pairing.labelled)}. They are probably "
                "swapped: if so, exchange the two folders' names."
            )
        return pairing


@DATASETS.register_module()
class TotalTextDataset(BenchmarkDataset):
    LAYOUT = "Images/{Train,Test}/imgN.jpg and groundtruth_pixel/{Train,Test}/imgN.jpg"
    SPLITS = dict(train="Train", test="Test")
    PICTURE_DIR = "Images/{split}"
    LABEL_DIR = "groundtruth_pixel"
    LABEL_SUBDIR = "{split}"
    LABEL_FORMAT = "above-127"


@DATASETS.register_module()
class ICDAR13Dataset(BenchmarkDataset):
    """Its archives unpack into no folder of their own, so files are found by name at any depth."""

    LAYOUT = "N.jpg, N_GT.bmp and N_GT.txt to train, img_N.jpg and gt_img_N.png to test, in any subfolders"
    SPLITS = dict(train="train", test="test")
    LABEL_FORMAT = "not-white"
    READER = CharacterReader
    reader: CharacterReader
    _PICTURE_NAMES = dict(train=r"\d+\.jpg", test=r"img_\d+\.jpg")
    _MASK_NAMES = dict(train=r"\d+_GT\.bmp", test=r"gt_img_\d+\.png")

    def list_pictures(self) -> dict[str, Path]:
        pattern = re.compile(self._PICTURE_NAMES[self.split_name], re.IGNORECASE)
        return {path.name: path for path in super().list_pictures().values() if pattern.fullmatch(path.name)}

    def list_masks(self) -> list[Label]:
        pattern = re.compile(self._MASK_NAMES[self.split_name], re.IGNORECASE)
        return [mask for mask in super().list_masks() if self.label_dir or pattern.fullmatch(mask.path.name)]

    def pair_files(self) -> Pairing:
        pairing = super().pair_files()
        self.reader.find_lists(self.mask_folder())
        return pairing


@DATASETS.register_module()
class COCOTSDataset(BenchmarkDataset):
    LAYOUT = "train2014/, COCO_TS_labels/ and cocotext.v2.json"
    SPLITS = dict(train="train", val="val")
    PICTURE_DIR = "train2014"
    LABEL_DIR = "COCO_TS_labels"
    LABEL_FORMAT = "0/1/255"
    PARTLY_LABELLED = True

    def select(self, pictures: dict[str, Path]) -> list[Path]:
        path = self.require(self.root / "cocotext.v2.json")
        try:
            images = read_json(path)["imgs"].values()
            stems = {Path(image["file_name"]).stem for image in images if image["set"] == self.split_name}
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} should list each picture's 'file_name' and 'set' under 'imgs'."
            ) from error
        return [picture for picture in pictures.values() if picture.stem in stems]


@DATASETS.register_module()
class MLTSDataset(BenchmarkDataset):
    LAYOUT = (
        "ch8_training_images_{1..8}/, ch8_validation_images/ and MLT_S_labels/{training,validation}_labels/"
    )
    SPLITS = dict(train="training", val="validation")
    LABEL_DIR = "MLT_S_labels"
    LABEL_SUBDIR = "{split}_labels"
    LABEL_FORMAT = "0/1/255"
    PARTLY_LABELLED = True

    def list_pictures(self) -> dict[str, Path]:
        pattern = f"ch8_{self.split_name}_images*"
        folders = sorted(path for path in self.require(self.root).glob(pattern) if path.is_dir())
        if not folders:
            raise self.missing_data(f"{self.root / pattern} does not exist")
        return {name: path for folder in folders for name, path in pictures_by_name(folder).items()}

    def pair_files(self) -> Pairing:
        pairing = super().pair_files()
        # Many pictures have no label, but a label without a picture means an archive was not unpacked.
        pairing.problems += [
            f"{label.path} has no picture. Expected: {self.LAYOUT}." for label in pairing.unused
        ]
        return pairing


@DATASETS.register_module()
class HierTextDataset(BenchmarkDataset):
    LAYOUT = "{train,validation,test}/ with the pictures and {train,validation,test}_gt/ with the masks"
    SPLITS = dict(train="train", val="validation", test="test")
    PICTURE_DIR = "{split}"
    LABEL_SUBDIR = "{split}_gt"
    LABEL_FORMAT = "0/255"
