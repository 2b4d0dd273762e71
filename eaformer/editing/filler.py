"""The small network that corrects the classical fill where the ground has edges and texture."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from ..sessions import Session

_BUNDLED = Path(__file__).with_name("filler.onnx")  # made by tools/train_filler.py
STRIDE = 8  # the network takes sides that are multiples of this


@cache
def open_filler() -> Session | None:
    """The network's session, or ``None`` without ONNX Runtime."""
    if find_spec("onnxruntime") is None:
        return None
    return Session(_BUNDLED.read_bytes(), threads=1)  # tiles are small, and callers share the cores


def corrected(session: Session, filled: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """``filled`` is float32 grey or RGB from 0 to 255, (height, width, channels), and so is the result."""
    height, width, channels = filled.shape
    planes = [*cv2.split(filled) * (3 // channels), hole.astype(np.float32)]
    padded = [
        cv2.copyMakeBorder(plane, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
        for plane in planes
    ]
    rgb = session(np.array(padded)[None])[0][0, :, :height, :width]
    return cv2.merge(list(rgb)) if channels == 3 else rgb.mean(axis=0)[..., None]
