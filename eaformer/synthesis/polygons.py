"""The polygons of the words that can be seen in a finished scene."""

import cv2
import numpy as np

from ..labels.regions import Region
from .canvas import Canvas

_SLACK = 1.0  # pixels of the block; resampling spreads ink about this far


def visible_regions(canvas: Canvas) -> list[Region]:
    """A polygon a word, clipped to the picture. Words mostly outside it are marked as ignored."""
    regions = []
    height, width = canvas.shape
    for place, words in canvas.texts:
        for word in words:
            # A word's box runs along pixel borders, and placements count from pixel centres.
            along = np.linspace(word.left - _SLACK, word.right + _SLACK, 8 if place.curved else 2)
            outline = [(x, word.top - _SLACK) for x in along] + [
                (x, word.bottom + _SLACK) for x in along[::-1]
            ]
            whole = place.to_scene(np.array(outline) - 0.5).astype(np.float32)
            points = _clip(whole, width - 1, height - 1)
            if len(points) >= 3 and _holds_text(canvas.mask, points):
                regions.append(
                    Region(points, word.text, cv2.contourArea(points) < cv2.contourArea(whole) / 2)
                )
    return regions


def _clip(points: np.ndarray, right: int, bottom: int) -> np.ndarray:
    """Sutherland and Hodgman's clipping, one border at a time."""
    for axis, border, side in ((0, 0, 1), (0, right, -1), (1, 0, 1), (1, bottom, -1)):
        depth = (points[:, axis] - border) * side
        if (depth >= 0).all():
            continue
        kept = []
        for index in range(len(points)):
            before, now = depth[index - 1], depth[index]
            if before * now < 0:
                kept.append(points[index - 1] + (points[index] - points[index - 1]) * before / (before - now))
            if now >= 0:
                kept.append(points[index])
        points = np.array(kept, np.float32).reshape(-1, 2)
    return np.clip(points, 0, (right, bottom)).astype(np.float32)


def _holds_text(mask: np.ndarray, points: np.ndarray) -> bool:
    corners = points.round().astype(np.int32)
    x, y, width, height = cv2.boundingRect(corners)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners], (255,), offset=(-x, -y))
    return bool((inside & mask[y : y + height, x : x + width]).any())
