"""Bitmaps of single characters, rendered at a few sizes and cached."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .cache import BoundedCache

MASTER_SIZES = (26, 56, 160)


class Glyph(NamedTuple):
    bitmap: np.ndarray  # uint8 coverage, cropped to the ink
    left: int  # from the pen
    top: int  # from the baseline, negative above it
    advance: float


_BLANK = Glyph(np.zeros((1, 1), np.uint8), 0, 0, 0.0)
_glyphs: BoundedCache[Glyph] = BoundedCache(megabytes=192)


def master_size(em: float) -> int:
    """The size to render at, for text that will be scaled to ``em`` pixels."""
    return next((size for size in MASTER_SIZES if size >= 0.8 * em), MASTER_SIZES[-1])


def cached_glyph(path: str, size: int, character: str) -> Glyph:
    key = (path, size, character)
    glyph = _glyphs.get(key)
    if glyph is None:
        glyph = render_glyph(path, size, character)
        _glyphs.add(key, glyph, glyph.bitmap.nbytes)
    return glyph


def render_glyph(path: str, size: int, character: str) -> Glyph:
    sheet = Image.new("L", (size * 5 // 2, size * 2))
    pen_x, pen_y = size // 2, size * 7 // 5
    try:
        face = _open_face(path, size)
        ImageDraw.Draw(sheet).text((pen_x, pen_y), character, fill=255, font=face, anchor="ls")
        advance = face.getlength(character)
    except OSError:  # one broken outline in a sound font must not stop a training run
        return _BLANK
    pixels = np.asarray(sheet)
    x, y, width, height = cv2.boundingRect(pixels)
    if not width:
        return _BLANK
    return Glyph(pixels[y : y + height, x : x + width].copy(), x - pen_x, y - pen_y, advance)


def stroke_width(coverage: np.ndarray) -> float:
    """Area over half the length of the outline, in pixels."""
    padded = cv2.copyMakeBorder(coverage, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    rim = cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return 4 * cv2.norm(padded, cv2.NORM_L1) / max(1.0, cv2.norm(rim, cv2.NORM_L1))


@lru_cache(maxsize=256)
def _open_face(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
