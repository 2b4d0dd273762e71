"""Reading a whole data set as training would, to count it and to find all that is wrong with it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from mmengine import DefaultScope
from mmseg.registry import DATASETS
from tqdm import tqdm

from eaformer.errors import InputError
from eaformer.images.pictures import read_picture_and_orientation
from eaformer.labels.alignment import Frame
from eaformer.labels.masks import IGNORE, TEXT
from eaformer.labels.pairing import LabelledPicture

from .base import TextDataset
from .loading import Fields

_READERS = 4


@dataclass(frozen=True)
class Measured:
    picture: LabelledPicture
    shape: tuple[int, int]
    text: int  # pixels of strokes or, with polygons alone, of words
    ignored: int


@dataclass
class Survey:
    dataset: TextDataset
    pictures: list[Measured] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each would stop training
    warnings: list[str] = field(default_factory=list)


def read_sample(dataset: TextDataset, picture: LabelledPicture) -> tuple[np.ndarray, Fields]:
    """The RGB pixels and the training targets."""
    rgb, orientation = read_picture_and_orientation(picture.path)
    return rgb, dataset.read_targets(picture, Frame(picture.path, rgb.shape[:2], orientation))


def _measure(dataset: TextDataset, picture: LabelledPicture) -> Measured | str:
    try:
        rgb, targets = read_sample(dataset, picture)
    except (InputError, OSError) as error:
        return str(error)
    labels = targets["gt_seg_map" if picture.mask else "gt_area_map"]
    text, ignored = (int(np.count_nonzero(labels == value)) for value in (TEXT, IGNORE))
    return Measured(picture, rgb.shape[:2], text, ignored)


def survey_set(settings: dict) -> Survey:
    """``settings`` is the config of a ``TextDataset``."""
    with DefaultScope.overwrite_default_scope("mmseg"):
        dataset = DATASETS.build({**settings, "pipeline": [], "lazy_init": True})
    found = Survey(dataset)
    try:
        pairing = dataset.pair_files()
        found.problems += pairing.problems
        found.warnings += [
            f"{label.path} labels {label.name!r}, which has no picture." for label in pairing.unused
        ]
        if not pairing.labelled:
            raise dataset.missing_data(f"{dataset.place} has no labelled pictures")
        dataset.settle_format(pairing.labelled)
    except (InputError, OSError) as error:
        found.problems.append(str(error))
        return found

    pool = ThreadPoolExecutor(_READERS)
    try:
        results = pool.map(partial(_measure, dataset), pairing.labelled)
        for result in tqdm(
            results, f"Reading {dataset.place}", len(pairing.labelled), leave=False, disable=None
        ):
            if isinstance(result, str):
                found.problems.append(result)
            else:
                found.pictures.append(result)
    finally:
        pool.shutdown(cancel_futures=True)
    if found.pictures and not any(picture.text for picture in found.pictures):
        found.warnings.append(f"{dataset.place} has no text in any label.")
    return found
