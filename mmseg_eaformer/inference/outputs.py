"""The pictures that prediction writes."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np

from ..io.files import write_atomically
from ..io.pictures import encode_png

_PNG_HEADER_BYTES = 33
_TEXT = b"tEXtSoftware\0mmseg_eaformer"
_SIGNATURE = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))
_TINT = np.array([[0.4, 0, 0, 153], [0, 0.4, 0, 0], [0, 0, 0.4, 77]])  # towards a strong pink


def write_output(path: Path, pixels: np.ndarray) -> None:
    """A PNG that names this package as its maker, so that a later run can tell it from a user's picture."""
    png = encode_png(pixels)
    write_atomically(path, png[:_PNG_HEADER_BYTES] + _SIGNATURE + png[_PNG_HEADER_BYTES:])


def is_own_output(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(_PNG_HEADER_BYTES + len(_SIGNATURE)).endswith(_SIGNATURE)
    except OSError:
        return False


def overlay(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.copyTo(rgb, ~mask, cv2.transform(rgb, _TINT))
