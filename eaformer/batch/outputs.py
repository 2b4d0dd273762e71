"""The kinds of result, and the files that hold them."""

import struct
import zlib
from enum import Enum
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..images.pictures import encode_png
from ..images.resolution import Dpi
from .stamps import PNG_HEADER_BYTES, Stamp, png_chunk, stamped_json, stamped_png

_INCHES_PER_METRE = 1 / 0.0254
_TINT = np.array([[0.4, 0, 0, 153], [0, 0.4, 0, 0], [0, 0, 0.4, 77]])  # towards a strong pink


class Kind(Enum):
    """The values end the files' names."""

    MASK = ".png"
    OVERLAY = ".overlay.png"
    PROBABILITY = ".probability.png"
    WORDS = ".json"
    BILEVEL = ".bilevel.png"
    ERASED = ".erased.png"
    LAYER = ".text.png"


class Picture(NamedTuple):
    pixels: np.ndarray  # grey, RGB or RGBA; bool is written with one bit a pixel
    icc_profile: bytes | None = None


Result = Picture | dict[str, Any]


def encode(result: Result, stamp: Stamp, dpi: Dpi | None = None) -> bytes:
    """A PNG or JSON file."""
    if isinstance(result, dict):
        return stamped_json(result, stamp)
    png, chunks = encode_png(result.pixels, one_bit=result.pixels.dtype == bool), b""
    if dpi:
        chunks += png_chunk(
            b"pHYs", struct.pack(">IIB", *(round(dots * _INCHES_PER_METRE) for dots in dpi), 1)
        )
    if result.icc_profile:
        chunks += png_chunk(b"iCCP", b"ICC\0\0" + zlib.compress(result.icc_profile))
    return stamped_png(png[:PNG_HEADER_BYTES] + chunks + png[PNG_HEADER_BYTES:], stamp)


def overlay(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.copyTo(rgb, ~mask, cv2.transform(rgb, _TINT))
