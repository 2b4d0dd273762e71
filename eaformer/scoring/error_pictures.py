"""A prediction's errors in colour."""

import cv2
import numpy as np

from ..images.pictures import read_picture
from ..labels.masks import BACKGROUND, IGNORE, TEXT
from .folders import Comparison
from .polygon_scores import is_found, near_polygons

CORRECT, FALSE, MISSED, IGNORED = (255, 255, 255), (255, 48, 48), (48, 144, 255), (128, 128, 128)
LEGEND = "white is correct, red is not text, blue is missed, grey is ignored"

_DIMMING = 3


def draw_errors(comparison: Comparison) -> np.ndarray:
    """RGB, over a dimmed copy of the picture where there is one."""
    predicted, labels = comparison.predicted, comparison.labels
    if comparison.picture is None:
        canvas = np.zeros((*predicted.shape, 3), np.uint8)
    else:
        canvas = read_picture(comparison.picture) // _DIMMING
    canvas[predicted] = CORRECT
    if labels is not None:
        canvas[predicted & (labels == BACKGROUND)] = FALSE
        canvas[~predicted & (labels == TEXT)] = MISSED
        canvas[labels == IGNORE] = IGNORED
        return canvas
    canvas[predicted & ~near_polygons(comparison.regions, predicted.shape)] = FALSE
    for region in comparison.regions:
        colour = IGNORED if region.ignored else CORRECT if is_found(region, predicted) else MISSED
        cv2.polylines(canvas, region.outlines, True, colour, thickness=2)
    return canvas
