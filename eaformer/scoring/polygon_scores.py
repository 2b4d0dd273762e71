"""Scores of predicted masks against polygons, which say where words are but not their strokes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..images.morphology import dilate
from ..labels.regions import Region, fill_regions
from .mask_scores import count, harmonic_mean, percent

TOLERANCE = 3  # pixels
LEAST_COVERAGE = 10  # percent of a polygon


@dataclass(frozen=True)
class PolygonCounts:
    predicted: int  # pixels
    predicted_near_polygons: int
    words: int  # legible polygons
    words_found: int


def count_words(predicted: np.ndarray, regions: Sequence[Region]) -> PolygonCounts:
    words = [region for region in regions if not region.ignored]
    return PolygonCounts(
        predicted=count(predicted),
        predicted_near_polygons=count(predicted & near_polygons(regions, predicted.shape)),
        words=len(words),
        words_found=sum(is_found(word, predicted) for word in words),
    )


def polygon_scores(pictures: Sequence[PolygonCounts]) -> dict[str, float]:
    """In percent."""
    precision = percent(
        sum(picture.predicted_near_polygons for picture in pictures),
        sum(picture.predicted for picture in pictures),
    )
    recall = percent(
        sum(picture.words_found for picture in pictures), sum(picture.words for picture in pictures)
    )
    return {
        "PixelPrecision": precision,
        "WordRecall": recall,
        "PolygonFscore": harmonic_mean(precision, recall),
    }


def near_polygons(regions: Sequence[Region], shape: tuple[int, ...]) -> np.ndarray:
    return dilate(fill_regions(np.zeros(shape, np.uint8), regions, 1).view(bool), TOLERANCE)


def is_found(word: Region, predicted: np.ndarray) -> bool:
    corners = word.corner_pixels
    left, top = corners.min(axis=0).clip(0)
    right, bottom = (corners.max(axis=0) + 1).clip(0)
    window = predicted[top:bottom, left:right]
    if window.size == 0:
        return False
    shifted = word.moved(lambda points: np.rint(points) - (left, top))
    inside = fill_regions(np.zeros(window.shape, np.uint8), [shifted], 1).view(bool)
    return percent(count(window & inside), count(inside)) >= LEAST_COVERAGE
