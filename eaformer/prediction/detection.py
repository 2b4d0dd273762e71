"""Where a user's DBNet sees words, in a picture of any size."""

from typing import Any

import cv2
import numpy as np

from ..files import PathLike
from ..images.resizing import resized
from .backend import Logits
from .dbnet import DBNet, DBNetSettings
from .scales import at_one_scale

_OVERVIEW = 1024 * 768  # pixels
_STEP = 3  # DBNet's own range of letter sizes is wider than this


def open_detector(onnx_file: PathLike, model: Any) -> DBNet:
    """A model that was trained with a DBNet knows how that one wants its pixels."""
    own = getattr(model.neck, "detector", None) if model.with_neck else None
    return DBNet(onnx_file, getattr(own, "settings", DBNetSettings()))


def find_words(detector: DBNet, rgb: np.ndarray) -> np.ndarray:
    """uint8, with 255 wherever a pass at any scale saw a word."""

    def run(tile: np.ndarray) -> Logits:
        words = detector.words(tile).astype(np.float32)
        return Logits(words, words)

    scales = [1.0]
    while rgb.shape[0] * rgb.shape[1] * scales[-1] ** 2 > _OVERVIEW / 4:
        scales.append(scales[-1] / _STEP)
    found = np.zeros(rgb.shape[:2], np.uint8)
    for scale in scales:
        found |= resized((at_one_scale(run, rgb, scale) > 0.4).view(np.uint8) * 255, rgb.shape)
    return cv2.threshold(found, 127, 255, cv2.THRESH_BINARY)[1]
