"""Asking a model's judge about the whole picture, or about a part from close by."""

import math
from collections.abc import Callable
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ..images.resizing import resized
from .network import HINT_STRIDE, Window, hint_shape

PATCH = 14  # pixels, as the judge sees them
# Patches for a picture's pixels. Fewer lose small words, and the cost grows faster than their number. A large
# picture gets more, since its strokes cost far more anyway.
_PIXELS, _PATCHES = (800_000, 1_000_000, 6_000_000), (300, 400, 1200)
_LEAST_SIDE = 3  # patches
_LONGEST_LOOK = 2.5  # times its short side; a longer strip gets several looks
_SHORTEST_LOOK = 448  # pixels, so that a line of text is not cut into letters
CLOSE_PATCHES = 8  # along the longer side of a close look

Judge = Callable[[np.ndarray], np.ndarray]


def _whole_patches(shape: tuple[int, ...], side: float) -> tuple[int, ...]:
    """The size at which about ``side`` pixels of a picture make a patch."""
    return tuple(max(round(length / side), _LEAST_SIDE) * PATCH for length in shape[:2])


def shown_to_judge(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    patches = np.interp(height * width, _PIXELS, _PATCHES)
    side = max(math.sqrt(height * width / patches), PATCH)
    return resized(rgb, _whole_patches(rgb.shape, side))


def _looks(shape: tuple[int, ...]) -> list[Window]:
    """In pixels of the hints."""
    longest = max(_LONGEST_LOOK * min(shape), _SHORTEST_LOOK / HINT_STRIDE)
    cuts = (np.linspace(0, side, math.ceil(side / longest) + 1).astype(int).tolist() for side in shape)
    rows, columns = ([slice(*ends) for ends in pairwise(axis)] for axis in cuts)
    return list(product(rows, columns))


class Opinion(NamedTuple):
    log_odds: np.ndarray  # that there is text, at the size of the hints
    cell_area: float  # how many of those pixels share one of the judge's answers


def _in_pixels(look: Window) -> tuple[slice, ...]:
    return tuple(slice(HINT_STRIDE * part.start, HINT_STRIDE * part.stop) for part in look)


def _spread(cells: np.ndarray, shape: tuple[int, int]) -> Opinion:
    return Opinion(resized(cells, shape), math.prod(shape) / cells.size)


def ask_judge(judge: Judge, rgb: np.ndarray) -> Opinion | None:
    """``None`` if the picture is too small for the judge to go by."""
    if min(rgb.shape[:2]) < _LEAST_SIDE * PATCH:
        return None
    log_odds = np.empty(hint_shape(rgb.shape), np.float32)
    for look in _looks(log_odds.shape):
        part = rgb[_in_pixels(look)]
        log_odds[look], cell_area = _spread(judge(shown_to_judge(part)), hint_shape(part.shape))
    return Opinion(log_odds, cell_area)


def shown_closely(rgb: np.ndarray, look: Window) -> np.ndarray:
    """A small window alone, which is given in pixels of the hints and may be enlarged."""
    part = rgb[_in_pixels(look)]
    return resized(part, _whole_patches(part.shape, max(part.shape[:2]) / CLOSE_PATCHES))


def look_closely(judge: Judge, rgb: np.ndarray, look: Window) -> Opinion:
    return _spread(judge(shown_closely(rgb, look)), hint_shape(rgb[_in_pixels(look)].shape))
