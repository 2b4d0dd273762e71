"""Painting over text with what surrounds it."""

import math

import cv2
import numpy as np

from ..images.morphology import dilate_round
from .letters import find_pieces

_LEAST_GROWTH = 2  # pixels: the soft rim of any letter, and JPEG's ringing
_GROWTH = 0.35  # stroke widths more, for outlines and shadows
_MOST_GROWTH = 24
_INPAINT_RADIUS = 3


def erasing_mask(mask: np.ndarray) -> np.ndarray:
    """``mask`` with each letter grown to suit the width of its own strokes."""
    border = _MOST_GROWTH
    wider = np.zeros((mask.shape[0] + 2 * border, mask.shape[1] + 2 * border), bool)
    for piece in find_pieces(mask):
        reach = min(math.floor(_LEAST_GROWTH + _GROWTH * piece.stroke_width), _MOST_GROWTH)
        rows, columns = (slice(s.start + border - reach, s.stop + border + reach) for s in piece.box)
        wider[rows, columns] |= dilate_round(np.pad(piece.pixels, reach), reach)
    return wider[border:-border, border:-border].view(np.uint8) * 255


def erase(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Grey, RGB or RGBA of 8 or 16 bits, with its colours inpainted under ``erasing_mask(mask)``."""
    erased, hole = pixels.copy(), erasing_mask(mask)
    colours = erased[..., :3] if erased.ndim == 3 else erased
    levels = np.iinfo(pixels.dtype).max // 255
    source = colours if levels == 1 else (colours // levels).astype(np.uint8)
    if hole.any():
        # OpenCV reads beyond a picture that is a single row or column.
        source, padded_hole = (
            cv2.copyMakeBorder(a, 1, 1, 1, 1, cv2.BORDER_REPLICATE) for a in (source, hole)
        )
        painted = cv2.inpaint(source, padded_hole, _INPAINT_RADIUS, cv2.INPAINT_NS)[1:-1, 1:-1]
        colours[hole > 0] = painted[hole > 0].astype(pixels.dtype) * levels
    return erased
