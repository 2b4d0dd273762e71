"""Painting over text with what surrounds it."""

import cv2
import numpy as np

_INPAINT_RADIUS = 3


def erase(pixels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Grey, RGB or RGBA of 8 or 16 bits, with every channel filled anew where ``hole`` is not 0."""
    erased, inside = pixels.copy(), hole > 0
    if inside.any():
        # OpenCV reads beyond a picture that is a single row or column.
        padded_hole = np.pad(inside.view(np.uint8), 1, "edge")
        for channel in np.moveaxis(np.atleast_3d(erased), 2, 0):
            painted = cv2.inpaint(np.pad(channel, 1, "edge"), padded_hole, _INPAINT_RADIUS, cv2.INPAINT_NS)
            channel[inside] = painted[1:-1, 1:-1][inside]
    return erased
