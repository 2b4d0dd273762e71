"""A folder of any tool's masks, paired with a folder of labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..images.pictures import read_picture_and_orientation
from ..labels.alignment import Frame, read_labels
from ..labels.format_survey import choose_label_format, settle_prediction_format
from ..labels.label_formats import read_mask
from ..labels.masks import TEXT
from ..labels.pairing import (
    Label,
    LabelledPicture,
    mask_labels,
    pair,
    pictures_by_name,
    polygon_labels,
    raise_problems,
)
from ..labels.regions import Region
from .mask_scores import count_pixels
from .polygon_scores import count_words
from .scores import Counts


@dataclass(frozen=True, eq=False)
class Comparison:
    """One prediction with its labels, all as displayed."""

    predicted: np.ndarray  # bool
    labels: np.ndarray | None  # None where there are only polygons
    regions: tuple[Region, ...]
    picture: np.ndarray | None

    def counts(self) -> Counts:
        if self.labels is None:
            return count_words(self.predicted, self.regions)
        return count_pixels(self.predicted, self.labels)


class FolderComparison:
    """Pairs the two folders by stem and settles their formats. Every label needs a prediction.

    ``labelled`` holds masks or polygon files, or ``masks/`` and ``polygons/``. Where ``images/`` lies beside
    those, labels that follow the stored pixels of a rotated photo are turned as they are for training.
    """

    def __init__(
        self,
        predicted: Path,
        labelled: Path,
        label_format: str | None = None,
        predicted_format: str | None = None,
        label_orientation: str | None = None,
    ) -> None:
        masks, polygons, problems = _find_labels(labelled)
        if not (masks or polygons):
            raise_problems(problems or [f"{labelled} holds no masks and no polygon files."])
        pairing = pair(pictures_by_name(predicted), masks, polygons)
        missing = {label.name: label.path for label in pairing.unused}
        problems += [
            f"{predicted} has no prediction for {name!r} ({path})." for name, path in missing.items()
        ]
        raise_problems(problems + pairing.problems)

        self.predictions = pairing.labelled
        self.unlabelled = pairing.unlabelled
        self.label_format = choose_label_format([label.path for label in masks], label_format)
        self.predicted_format = predicted_format or settle_prediction_format(
            [prediction.path for prediction in self.predictions]
        )
        self._label_orientation = label_orientation
        self._pictures = _pictures_by_prediction(labelled, predicted)

    def compare(self, prediction: LabelledPicture) -> Comparison:
        predicted = read_mask(prediction.path, self.predicted_format) == TEXT
        picture, frame = None, Frame(prediction.path, predicted.shape[:2])
        if path := self._pictures.get(prediction.path):
            picture, orientation = read_picture_and_orientation(path)
            frame = Frame(path, picture.shape[:2], orientation)
            frame.require_displayed_size(predicted.shape, prediction.path)
        labels, regions = read_labels(prediction, frame, self.label_format, self._label_orientation)
        return Comparison(predicted, labels, regions or (), picture)


def _find_labels(folder: Path) -> tuple[list[Label], list[Label], list[str]]:
    """Masks, polygons and problems."""
    masks, polygons = folder / "masks", folder / "polygons"
    if masks.is_dir() or polygons.is_dir():
        outlines, problems = polygon_labels(polygons) if polygons.is_dir() else ([], [])
        return mask_labels(masks) if masks.is_dir() else [], outlines, problems
    if split := next((path.parent for path in sorted(folder.glob("*/images"))), None):
        raise InputError(f"{folder} holds whole splits. Name one of them, such as {split}.")
    outlines, problems = polygon_labels(folder)
    # LabelMe saves its files beside the photos, which must not be taken for masks.
    if outlines and not pair(pictures_by_name(folder), [], outlines).unlabelled:
        return [], outlines, problems
    return mask_labels(folder), [], []


def _pictures_by_prediction(labelled: Path, predicted: Path) -> dict[Path, Path]:
    split = labelled.absolute().parent if labelled.absolute().name in ("masks", "polygons") else labelled
    if not (split / "images").is_dir():
        return {}
    pairing = pair(pictures_by_name(split / "images"), mask_labels(predicted))
    return {picture.mask: picture.path for picture in pairing.labelled if picture.mask}
