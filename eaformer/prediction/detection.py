"""Where a user's DBNet sees words, in a picture of any size."""

import cv2
import numpy as np

from ..images.resizing import resized
from .dbnet import DBNet
from .network import Logits, View, hint_shape
from .tiling import run_everywhere

_SMALLEST_LEVEL = 512 * 384  # pixels; a level this small shows the largest words at a size that DBNet knows
_PYRAMID_STEP = 3  # DBNet's own range of letter sizes is wider than this
_LEAST_VOTE = 0.4  # where two tiles overlap, one that saw a word is enough


def find_words(detector: DBNet, rgb: np.ndarray) -> np.ndarray:
    """uint8, with 255 wherever a pass at any scale saw a word."""

    def run(tile: View) -> Logits:
        no_hints = np.zeros((*hint_shape(tile.shape), 1), np.float32)
        return Logits(detector.words(tile.rgb).astype(np.float32), no_hints)

    scales = [1.0]
    while rgb.shape[0] * rgb.shape[1] * scales[-1] ** 2 > _SMALLEST_LEVEL:
        scales.append(scales[-1] / _PYRAMID_STEP)
    found = np.zeros(rgb.shape[:2], np.uint8)
    for scale in scales:
        votes = run_everywhere(run, View(rgb).rescaled(scale)).strokes
        found |= resized((votes > _LEAST_VOTE).view(np.uint8) * 255, rgb.shape)
    return cv2.threshold(found, 127, 255, cv2.THRESH_BINARY)[1]
