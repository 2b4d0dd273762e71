"""A folder of any tool's masks, paired with labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from ..errors import InputError
from ..images.pictures import PICTURE_SUFFIXES
from ..labels.alignment import Frame, read_frame
from ..labels.format_survey import settle_prediction_format
from ..labels.label_formats import to_labels
from ..labels.layout import Contents, find_labels, list_labels
from ..labels.masks import TEXT, MaskFiles
from ..labels.pairing import Label, LabelledPicture, pair, pictures_by_name, raise_problems
from ..labels.reader import LabelReader
from ..labels.regions import Region
from ..labels.threads import read_each
from .mask_scores import count_pixels
from .polygon_scores import count_words
from .scores import Counts

# What `eaformer predict` writes beside a mask.
_EXTRA_RESULT = re.compile(r"\.(overlay|probability|erased|text|bilevel)\.png$")


@dataclass(frozen=True, eq=False)
class Comparison:
    """One prediction with its labels, all as displayed."""

    predicted: np.ndarray  # bool
    labels: np.ndarray | None  # None where there are only polygons
    regions: tuple[Region, ...]
    picture: Path | None

    def counts(self) -> Counts:
        if self.labels is None:
            return count_words(self.predicted, self.regions)
        return count_pixels(self.predicted, self.labels)


def read_label_folder(path: Path, split: str | None = None) -> Contents:
    """The labels in a data set's folder, in one of its label folders, or in a polygon file."""
    found = list_labels(find_labels(path, split))
    if not found.pictures:  # these masks may be the results of `eaformer predict` too
        masks = _without_extra_results({f"{mask.name}{mask.path.suffix}": mask.path for mask in found.masks})
        kept = set(masks.values())
        found.masks = [mask for mask in found.masks if mask.path in kept]
    return found


class FolderComparison:
    """Pairs predictions with labels by name and settles their formats. Every label needs a prediction.

    Where the pictures are known, labels that follow the stored pixels of a rotated photo are turned as they
    are for training.
    """

    def __init__(
        self, predicted: Path, labelled: Contents, reader: LabelReader, predicted_format: str | None = None
    ) -> None:
        predictions = _list_predictions(predicted)
        pairing = pair(predictions, labelled.masks, labelled.polygons)
        missing = {label.name: label.path for label in pairing.unused}
        raise_problems(
            pairing.problems
            + [f"{predicted} has no prediction for {name!r} ({path})." for name, path in missing.items()]
        )
        if not pairing.labelled:
            raise InputError(f"None of the predictions in {predicted} has a label.")
        self.predictions = pairing.labelled
        self.unlabelled = pairing.unlabelled
        self.notes = labelled.notes

        self._files = reader.files = MaskFiles(keep=True)
        self._reader = reader
        reader.settle(self.predictions, labelled.masks_of_other_splits)
        self.label_format = reader.label_format or (
            "outlines of strokes" if reader.shapes == "strokes" else None
        )
        self.predicted_format = predicted_format or settle_prediction_format(
            [prediction.path for prediction in self.predictions], self._files.peek
        )
        as_labels = [Label(name.removesuffix(path.suffix), path) for name, path in predictions.items()]
        self._pictures = {
            picture.mask: picture.path for picture in pair(labelled.pictures, as_labels).labelled
        }

    def compare(self, prediction: LabelledPicture) -> Comparison:
        predicted = (
            to_labels(self._files.read(prediction.path), self.predicted_format, prediction.path) == TEXT
        )
        picture = self._pictures.get(prediction.path)
        frame = read_frame(picture) if picture else Frame(prediction.path, predicted.shape[:2])
        frame.require_displayed_size(predicted.shape, prediction.path)
        labels, regions = self._reader.read(prediction, frame)
        return Comparison(predicted, labels, regions or (), picture)

    def count_all(self) -> list[Counts]:
        """In the order of ``predictions``."""
        counts, problems = read_each(lambda one: self.compare(one).counts(), self.predictions, "Scoring")
        raise_problems(problems)
        return counts


def _list_predictions(folder: Path) -> dict[str, Path]:
    """By name. Where two pictures share a stem, their masks are ``a.jpg.png`` and ``a.png.png``."""
    found, predictions = _without_extra_results(pictures_by_name(folder)), {}
    for name, path in found.items():
        stem = name.removesuffix(path.suffix)
        names_a_picture = PurePosixPath(stem).suffix.lower() in PICTURE_SUFFIXES
        predictions[stem if names_a_picture and stem not in found and stem not in predictions else name] = (
            path
        )
    return predictions


def _without_extra_results(files: Mapping[str, Path]) -> dict[str, Path]:
    """``a.text.png`` is the mask of ``a.text.jpg``, unless ``a.png`` lies beside it."""
    return {
        name: path
        for name, path in files.items()
        if not (_EXTRA_RESULT.search(name) and _EXTRA_RESULT.sub(".png", name) in files)
    }
