"""Asking a model's judge about the whole picture, and dropping the words that it does not believe in."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, product

import cv2
import numpy as np

from ..images.resizing import resized
from .network import AREA, HINT_STRIDE, Logits, Window
from .result import NOT_TEXT

PATCH = 14  # pixels, as the judge sees them
_USUAL_PATCHES = 400  # fewer lose small words, and the cost grows faster than their number
_MOST_PATCHES = 1200
_PIXELS_A_PATCH = 72**2  # a large picture gets more patches, since its strokes cost far more anyway
_LEAST_SIDE = 3  # patches
_LONGEST_LOOK = 2.5  # times its short side; a longer strip gets several looks
_SHORTEST_LOOK = 448  # pixels, so that a line of text is not cut into letters
_SUREST = 8  # log-odds; a few extreme pixels must not outvote the rest of a word
_SIZE_RANGE = -4, 3  # the logarithm of a word's ink in cells, beyond which size tells no more

Judge = Callable[[np.ndarray], np.ndarray]


def shown_to_judge(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    patches = min(max(height * width / _PIXELS_A_PATCH, _USUAL_PATCHES), _MOST_PATCHES)
    side = max(math.sqrt(height * width / patches), PATCH)
    return resized(rgb, tuple(max(round(length / side), _LEAST_SIDE) * PATCH for length in (height, width)))


def _looks(shape: tuple[int, ...]) -> list[Window]:
    """In pixels of the hints."""
    longest = max(_LONGEST_LOOK * min(shape), _SHORTEST_LOOK / HINT_STRIDE)
    cuts = (np.linspace(0, side, math.ceil(side / longest) + 1).astype(int).tolist() for side in shape)
    rows, columns = ([slice(*ends) for ends in pairwise(axis)] for axis in cuts)
    return list(product(rows, columns))


def _opinion(judge: Judge, rgb: np.ndarray, ink: np.ndarray) -> tuple[np.ndarray, float]:
    """The judge's log-odds wherever there is ink, and the area of its cells, at the size of ``ink``."""
    opinion, cell_area = np.zeros(ink.shape, np.float32), 1.0
    for rows, columns in _looks(ink.shape):
        if (part := ink[rows, columns]).any():
            window = tuple(slice(HINT_STRIDE * s.start, HINT_STRIDE * s.stop) for s in (rows, columns))
            cells = judge(shown_to_judge(rgb[window]))
            opinion[rows, columns], cell_area = resized(cells, part.shape), part.size / cells.size
    return opinion, cell_area


def weigh_evidence(judge: Judge, rgb: np.ndarray, logits: Logits) -> tuple[np.ndarray, np.ndarray]:
    """Number the groups of strokes that share a text area, and give a row of evidence for each.

    The numbers have the size of the hints, with 0 outside all groups. Whole words are judged together, so
    that no letter, dot or accent is dropped from among its neighbours.
    """
    area = logits.hints[..., AREA]
    strongest = cv2.dilate(logits.strokes, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2]
    ink = strongest > 0
    count, groups = cv2.connectedComponents((ink | (area > 0)).view(np.uint8))
    opinion, cell_area = _opinion(judge, rgb, ink)
    owners = groups[ink]
    sizes = np.maximum(np.bincount(owners, minlength=count), 1)
    judged, in_area, sure = (
        np.bincount(owners, values[ink].clip(-_SUREST, _SUREST), count) / sizes
        for values in (opinion, area, strongest)
    )
    # The judge cannot see print that is much smaller than its cells, so its voice grows with the size.
    size = np.log(sizes / cell_area).clip(*_SIZE_RANGE)
    return groups, np.stack([np.ones(count), judged, judged * size, size, in_area, sure], axis=1)


def drop_doubted(judge: Judge, verdict: Sequence[float], rgb: np.ndarray, logits: Logits) -> None:
    """Clear, in place, each group whose evidence sums to less than zero with the weights ``verdict``."""
    if min(rgb.shape[:2]) < _LEAST_SIDE * PATCH:  # too little for the judge to go by
        return
    groups, evidence = weigh_evidence(judge, rgb, logits)
    is_doubted = evidence @ np.array(verdict) < 0
    is_doubted[0] = False
    if is_doubted.any():
        doubted = is_doubted[groups]
        logits.hints[doubted] = NOT_TEXT
        pixels = cv2.resize(doubted.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        logits.strokes[pixels[: len(logits.strokes), : logits.strokes.shape[1]].view(bool)] = NOT_TEXT
