"""Choosing scales, from coarse to fine, so that users need not.

The network is at its best on strokes a few pixels wide. Each finer pass takes over where the strokes so far
are thin, and leaves alone those that are already thick, whose insides it would see as plain ground.
"""

import cv2
import numpy as np

from .network import Logits
from .tiling import CELL, Run, blend_in, cell_grid, resized

_LARGEST_LETTER = 160  # pixels; the coarsest pass shrinks the picture's short side to this or less
_SMALL_PICTURE = 512  # up to this side, the whole picture is run at full size
_WORTH_A_LOOK = -1.0  # area logit above which a finer pass is run
# Half the stroke width so far, in pixels of the last pass, against the trust in the next pass.
_TRUST_IN_WHOLE = (1, 2, 4, 6), (1.0, 0.6, 0.4, 0.15)
_TRUST_IN_FULL_SIZE = (1, 2, 3, 4), (0.75, 0.6, 0.5, 0.0)
_TRUST_IN_DOUBLE = (1, 2), (0.5, 0.0)


def _shrunk_shape(picture: np.ndarray, scale: float) -> tuple[int, int]:
    return max(round(picture.shape[0] * scale), 1), max(round(picture.shape[1] * scale), 1)


def _cell_maxima(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The largest of ``values`` in each cell, were they enlarged to ``shape``."""
    for axis, cells in enumerate(cell_grid(shape)):
        starts = np.arange(cells) * CELL * values.shape[axis] // shape[axis]
        values = np.maximum.reduceat(values, starts, axis)
    return values


def _grown(cells: np.ndarray) -> np.ndarray:
    return cv2.dilate(cells, np.ones((3, 3), np.uint8))


def _trust(logits: Logits, shape: tuple[int, ...], by_thickness: tuple, only_near_text: bool) -> np.ndarray:
    depth = cv2.distanceTransform((logits.strokes > 0).view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    trust = np.interp(_grown(_cell_maxima(depth, shape)), *by_thickness)
    if only_near_text:
        likely = (logits.area > _WORTH_A_LOOK) | (logits.strokes > 0)
        trust *= _cell_maxima(likely.view(np.uint8), shape)
    return trust


def at_one_scale(run: Run, picture: np.ndarray, scale: float) -> Logits:
    scaled = resized(picture, _shrunk_shape(picture, scale))
    logits = Logits(*np.zeros((2, *scaled.shape[:2]), np.float32))
    blend_in(run, scaled, logits, np.ones(cell_grid(scaled.shape)))
    return logits


def at_every_scale(run: Run, picture: np.ndarray) -> Logits:
    whole = [
        picture if max(picture.shape) <= _SMALL_PICTURE else resized(picture, _shrunk_shape(picture, 1 / 2))
    ]
    while min(whole[-1].shape[:2]) > _LARGEST_LETTER:
        whole.append(resized(whole[-1], _shrunk_shape(whole[-1], 1 / 3)))
    passes = [(level, _TRUST_IN_WHOLE, False, 1) for level in reversed(whole[:-1])]
    if whole[0] is not picture:
        passes.append((picture, _TRUST_IN_FULL_SIZE, True, 1))
    passes.append((picture, _TRUST_IN_DOUBLE, True, 2))

    logits = at_one_scale(run, whole[-1], 1)
    for level, by_thickness, only_near_text, zoom in passes:
        trust = _trust(logits, level.shape, by_thickness, only_near_text)
        logits = Logits(*(resized(values, level.shape) for values in logits))
        blend_in(run, level, logits, trust, zoom)
    return logits
