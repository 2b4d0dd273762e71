"""Bitmaps of single characters, which are cached, and of shaped words."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw, ImageFont, features

MASTER_SIZES = (26, 56, 160)
_CACHE_BYTES = 192 * 2**20
_ENTRY_BYTES = 500  # of Python objects around one small array


class Glyph(NamedTuple):
    bitmap: np.ndarray  # uint8 coverage, cropped to the ink
    left: int  # from the pen
    top: int  # from the baseline, negative above it
    advance: float


_BLANK = Glyph(np.zeros((1, 1), np.uint8), 0, 0, 0.0)


def master_size(em: float) -> int:
    """The size to render at, for text that will be scaled to ``em`` pixels."""
    return next((size for size in MASTER_SIZES if size >= 0.8 * em), MASTER_SIZES[-1])


@cached(LRUCache(_CACHE_BYTES, getsizeof=lambda glyph: glyph.bitmap.nbytes + _ENTRY_BYTES))
def cached_glyph(path: str, size: int, character: str) -> Glyph:
    return render_glyph(path, size, character)


def can_shape() -> bool:
    """Whether Pillow has its Raqm layout, for which it needs the system's FriBiDi library."""
    return bool(features.check("raqm"))


def render_glyph(path: str, size: int, text: str, shaped: bool = False) -> Glyph:
    """One character or, if ``shaped``, a whole word with its letters joined and ordered."""
    sheet = Image.new("L", (size * (3 * len(text) + 2) // 2, size * 5 // 2))
    pen_x, pen_y = size // 2, size * 3 // 2
    try:
        face = _open_face(path, size, shaped)
        ImageDraw.Draw(sheet).text((pen_x, pen_y), text, fill=255, font=face, anchor="ls")
    except OSError:  # one broken outline in a sound font must not stop a training run
        return _BLANK
    pixels = np.asarray(sheet)
    x, y, width, height = cv2.boundingRect(pixels)
    if not width:
        return _BLANK
    bitmap = pixels[y : y + height, x : x + width].copy()
    if shaped:  # asking for its advance would shape it again
        return Glyph(bitmap, 0, y - pen_y, width)
    return Glyph(bitmap, x - pen_x, y - pen_y, face.getlength(text))


def stroke_width(coverage: np.ndarray) -> float:
    """Area over half the length of the outline, in pixels."""
    padded = cv2.copyMakeBorder(coverage, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    rim = cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return 4 * cv2.norm(padded, cv2.NORM_L1) / max(1.0, cv2.norm(rim, cv2.NORM_L1))


@lru_cache(maxsize=256)
def _open_face(path: str, size: int, shaped: bool) -> ImageFont.FreeTypeFont:
    layout = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=layout)
