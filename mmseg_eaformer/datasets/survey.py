"""Reading a whole data set as training would, to count it and to find all that is wrong with it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from eaformer.errors import InputError
from eaformer.images.pictures import read_picture_and_orientation
from eaformer.labels.alignment import Frame
from eaformer.labels.format_survey import inversion
from eaformer.labels.masks import IGNORE, TEXT, MaskFiles
from eaformer.labels.pairing import LabelledPicture
from eaformer.labels.regions import area_map
from eaformer.labels.threads import read_each

from .base import TextDataset
from .in_configs import open_set
from .loading import Fields

_ROW_STEP = 4  # every fourth row tells pictures apart, since no line of text is thinner


@dataclass(frozen=True)
class Measured:
    picture: LabelledPicture
    shape: tuple[int, int]
    text: int  # pixels of strokes or, with polygons alone, of words
    ignored: int
    picture_digest: str  # of the decoded pixels, so it survives a new name or a lossless conversion
    label_digest: str
    warning: str | None = None

    @property
    def digest(self) -> str:
        return self.picture_digest + self.label_digest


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


def survey_set(settings: dict) -> Survey:
    """``settings`` is the config of a ``TextDataset``."""
    dataset = open_set(settings)
    dataset.reader.files = MaskFiles(keep=True)
    found = Survey(dataset)
    try:
        pairing = dataset.pair_files()
        found.problems += pairing.problems
        found.warnings += pairing.notes
        found.warnings += [
            f"{label.path} labels {label.name!r}, which has no picture." for label in pairing.unused
        ]
        dataset.require_pictures(pairing)
        dataset.reader.settle(pairing.labelled, dataset.masks_of_other_splits())
    except (InputError, OSError) as error:
        found.problems.append(str(error))
        return found

    found.pictures, problems = read_each(
        partial(_measure, dataset), pairing.labelled, f"Reading {dataset.place}"
    )
    found.problems += problems
    found.warnings += [measured.warning for measured in found.pictures if measured.warning]
    if found.pictures and not any(picture.text for picture in found.pictures):
        found.warnings.append(f"{dataset.place} has no text in any label.")
    return found


def leaks(surveys: Sequence[Survey]) -> Iterator[str]:
    """A message for each training picture that another split holds too, under any name."""
    training = [found for found in surveys if found.dataset.split == "train"]
    held_out = [found for found in surveys if found.dataset.split in ("val", "test")]
    for trained, scored in product(training, held_out):
        twins = {measured.picture_digest: measured.picture.path for measured in scored.pictures}
        for measured in trained.pictures:
            if twin := twins.get(measured.picture_digest):
                yield (
                    f"{measured.picture.path} and {twin} are the same picture, in both train and "
                    f"{scored.dataset.split}. That inflates the score: remove one."
                )


def _measure(dataset: TextDataset, picture: LabelledPicture) -> Measured:
    rgb, orientation = read_picture_and_orientation(picture.path)
    shape = rgb.shape[:2]
    labels, regions = dataset.reader.read(picture, Frame(picture.path, shape, orientation))
    warning = None
    if labels is None:
        labels = area_map(regions or (), shape)
    elif picture.mask:  # under a format that was not named, this has been an error already
        warning = inversion(labels, dataset.label_format, picture.mask)
    text, ignored = labels == TEXT, labels == IGNORE
    return Measured(
        picture,
        shape,
        int(np.count_nonzero(text)),
        int(np.count_nonzero(ignored)),
        picture_digest=_digest(np.array(shape), rgb[::_ROW_STEP]),
        label_digest=_digest(np.packbits(text), np.packbits(ignored), *(one.points for one in regions or ())),
        warning=warning,
    )


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
