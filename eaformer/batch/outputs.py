"""The pictures that prediction writes."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np

from ..files import write_atomically
from ..images.pictures import encode_png

_PNG_HEADER_BYTES = 33
_TINT = np.array([[0.4, 0, 0, 153], [0, 0.4, 0, 0], [0, 0, 0.4, 77]])  # towards a strong pink


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


_SIGNATURE = _chunk(b"tEXt", b"Software\0mmseg_eaformer")


def write_output(path: Path, pixels: np.ndarray, icc_profile: bytes | None = None) -> None:
    """A PNG that names this package as its maker, so that a later run can tell it from a user's picture."""
    png = encode_png(pixels)
    profile = _chunk(b"iCCP", b"ICC\0\0" + zlib.compress(icc_profile)) if icc_profile else b""
    write_atomically(path, png[:_PNG_HEADER_BYTES] + _SIGNATURE + profile + png[_PNG_HEADER_BYTES:])


def is_own_output(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(_PNG_HEADER_BYTES + len(_SIGNATURE)).endswith(_SIGNATURE)
    except OSError:
        return False


def overlay(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.copyTo(rgb, ~mask, cv2.transform(rgb, _TINT))
