"""Scores of predicted masks against labelled masks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..images.morphology import dilate
from ..labels.masks import BACKGROUND, TEXT

BOUNDARY_WIDTH = 2


@dataclass(frozen=True)
class MaskCounts:
    """One picture's pixels, without the ignored ones."""

    predicted: int
    labelled: int
    both: int
    boundary_both: int
    boundary_either: int

    @property
    def either(self) -> int:
        return self.predicted + self.labelled - self.both


def count_pixels(
    predicted: np.ndarray, labels: np.ndarray, boundary_width: int = BOUNDARY_WIDTH
) -> MaskCounts:
    """``predicted`` is bool. ``labels`` holds 0 for background, 1 for text and 255 for ignored pixels."""
    text, background = labels == TEXT, labels == BACKGROUND
    counted = text | background
    predicted_text = predicted & counted
    labelled_rim = text & dilate(background, boundary_width)
    predicted_rim = predicted_text & dilate(counted & ~predicted, boundary_width)
    return MaskCounts(
        predicted=count(predicted_text),
        labelled=count(text),
        both=count(predicted_text & text),
        boundary_both=count(labelled_rim & predicted_rim),
        boundary_either=count(labelled_rim | predicted_rim),
    )


def mask_scores(pictures: Sequence[MaskCounts]) -> dict[str, float]:
    """In percent."""
    both = sum(picture.both for picture in pictures)
    precision = percent(both, sum(picture.predicted for picture in pictures))
    recall = percent(both, sum(picture.labelled for picture in pictures))
    mean_precision = float(np.mean([percent(picture.both, picture.predicted) for picture in pictures]))
    mean_recall = float(np.mean([percent(picture.both, picture.labelled) for picture in pictures]))
    return {
        "fgIoU": percent(both, sum(picture.either for picture in pictures)),
        "Fscore": harmonic_mean(precision, recall),
        "FscorePerImage": harmonic_mean(mean_precision, mean_recall),
        "Precision": precision,
        "Recall": recall,
        "BoundaryIoU": percent(
            sum(picture.boundary_both for picture in pictures),
            sum(picture.boundary_either for picture in pictures),
        ),
    }


def count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0
