"""Matching predicted words with labelled ones, as ICDAR 2015 scores text detection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eaformer.labels.regions import Region, fill_regions
from eaformer.scoring.mask_scores import count, percent

LEAST_IOU = 0.5
MOST_IGNORED = 0.5  # a prediction with more of its area in an illegible region is neither right nor wrong


@dataclass(frozen=True)
class WordMatches:
    predicted: int
    labelled: int
    matched: int


def match_words(polygons: Sequence[np.ndarray], regions: Sequence[Region]) -> WordMatches:
    """Each prediction matches at most one word, and each word at most one prediction."""
    words = [region for region in regions if not region.ignored]
    illegible = [region for region in regions if region.ignored]
    predictions = [
        prediction
        for prediction in map(Region, polygons)
        if all(_overlap(prediction, region)[1] <= MOST_IGNORED for region in illegible)
    ]
    pairs = [
        (iou, prediction, word)
        for prediction in predictions
        for word in words
        if (iou := _overlap(prediction, word)[0]) >= LEAST_IOU
    ]
    taken: set[Region] = set()
    for _, prediction, word in sorted(pairs, key=lambda pair: -pair[0]):
        if taken.isdisjoint((prediction, word)):
            taken.update((prediction, word))
    return WordMatches(len(predictions), len(words), matched=len(taken) // 2)


def word_fscore(pictures: Sequence[WordMatches]) -> float:
    """In percent."""
    matched = sum(picture.matched for picture in pictures)
    return percent(2 * matched, sum(picture.predicted + picture.labelled for picture in pictures))


def _overlap(first: Region, second: Region) -> tuple[float, float]:
    """Their IoU, and the share of the first that lies in the second. In pixels, as either may be concave."""
    corners = first.corner_pixels, second.corner_pixels
    lows, highs = np.array([x.min(axis=0) for x in corners]), np.array([x.max(axis=0) for x in corners])
    if (lows.max(axis=0) > highs.min(axis=0)).any():
        return 0, 0
    origin = lows.min(axis=0)
    shape = (highs.max(axis=0) - origin + 1)[::-1]
    a, b = (
        fill_regions(np.zeros(shape, np.uint8), [region.moved(lambda points: np.rint(points) - origin)], 1)
        for region in (first, second)
    )
    return count(a & b) / count(a | b), count(a & b) / count(a)
