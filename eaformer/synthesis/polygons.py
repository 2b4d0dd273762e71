"""The numbers and polygons of the words that can be seen in a finished scene."""

import cv2
import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from ..labels.regions import Region
from .canvas import Canvas
from .placement import Placement
from .typesetting import Word

_SLACK = 1.0  # pixels of the block; resampling spreads ink about this far
_CURVE_POINTS = 8  # along each side of a bent word
_RADIANS_A_POINT = 0.15  # a long word on a tight arc needs more, or its polygon would cut through letters


def visible_words(canvas: Canvas) -> tuple[np.ndarray, list[tuple[Placement, Word]]]:
    """The words that have pixels in the mask, and a map that numbers them from 1."""
    words = [(place, word) for place, block_words in canvas.texts for word in block_words]
    seen = np.zeros(len(words) + 1, bool)
    seen[canvas.word_ids[canvas.mask > 0]] = True
    seen[0] = False
    if seen[1:].all():
        return canvas.word_ids, words
    numbers = (seen.cumsum() * seen).astype(np.int32)
    return numbers.take(canvas.word_ids), [words[index] for index in np.flatnonzero(seen[1:])]


def word_region(place: Placement, word: Word, shape: tuple[int, int]) -> Region:
    """The word's polygon, clipped to the picture. A word mostly outside it is marked as ignored."""
    count = max(_CURVE_POINTS, int(place.turn(word.right - word.left) / _RADIANS_A_POINT))
    along = np.linspace(word.left - _SLACK, word.right + _SLACK, count if place.curved else 2)
    outline = [(x, word.top - _SLACK) for x in along] + [(x, word.bottom + _SLACK) for x in along[::-1]]
    # A word's box runs along pixel borders, and placements count from pixel centres.
    whole = place.to_scene(np.array(outline) - 0.5).astype(np.float32)
    points = _clip(whole, (shape[1] - 1, shape[0] - 1))
    return Region(points, word.text, cv2.contourArea(points) < cv2.contourArea(whole) / 2)


def _clip(points: np.ndarray, corner: tuple[int, int]) -> np.ndarray:
    if points.min() >= 0 and (points <= corner).all():
        return points
    path = Path(np.vstack([points, points[:1]]), closed=True).clip_to_bbox(Bbox([(0, 0), corner]))
    inside = np.asarray(path.vertices)[:-1]
    # A word may reach no further in than the outer half of the picture's last pixels.
    return np.clip(inside if len(inside) >= 3 else points, 0, corner).astype(np.float32)
