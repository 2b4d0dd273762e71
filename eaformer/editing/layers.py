"""Text as a layer of its own.

A pixel on a letter's edge is a mix, ``coverage * ink + (1 - coverage) * ground``. Ink and ground are
interpolated from either side, which leaves the coverage as the one unknown. The layer holds the ink's colour,
and so none of the ground's.
"""

import cv2
import numpy as np

from ..images.morphology import dilate
from .blocks import tiles_of
from .depth import spread_to_full_range
from .ground import largest_channel, rounded
from .interpolation import smooth_fill

_EDGE = 2  # pixels on each side of the mask's border that may be mixed
_INK_SEARCH = 11  # pixels a side: a hairline never has the ink's full colour, but a stem this near does
_PURE = 0.92  # of the greatest contrast nearby
_LEAST_CONTRAST = 0.04  # of the full range; below this the coverage cannot be told, and the mask decides
_HAZE = 0.04  # a coverage this low outside the mask is the ground's own grain


def text_layer(pixels: np.ndarray, mask: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The letters' fill on a transparent ground, as RGBA of the picture's depth that is not premultiplied.

    Args:
        pixels: Grey, RGB or RGBA, of 8 or 16 bits.
        mask: Not 0 on the letters.
        hole: What ``find_effects`` gives for them. Their soft edges end within it.
    """
    pixels = spread_to_full_range(pixels)[0]
    letters, full = mask > 0, np.iinfo(pixels.dtype).max
    mixed = dilate(letters, 1) | dilate(letters, _EDGE) & (hole > 0)
    layer = np.zeros((*letters.shape, 4), pixels.dtype)
    for box, own in tiles_of(mixed, _INK_SEARCH):
        rgba = np.ones((*own.shape, 4), np.float32)
        rgba[..., : 4 if pixels.shape[2:] == (4,) else 3] = np.atleast_3d(pixels[box]) / np.float32(full)
        rgba[..., :3] *= rgba[..., 3:]
        if letters[box].any():
            layer[box][own] = rounded(_unmixed(rgba, letters[box], mixed[box], own) * full, pixels)
    return layer


def _unmixed(
    premultiplied: np.ndarray, letters: np.ndarray, mixed: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """(wanted pixels, 4): the ink's colour and opacity, from 0 to 1."""
    ground = smooth_fill(premultiplied, mixed)
    border = letters & dilate(~letters, 1)
    candidates = letters & ~(border & dilate(letters & ~border, _EDGE))  # a thin stroke is all border
    contrast = largest_channel(np.abs(premultiplied - ground)) * candidates
    is_pure = candidates & (contrast >= _PURE * cv2.dilate(contrast, np.ones((_INK_SEARCH,) * 2, np.uint8)))
    is_pure |= ~dilate(~letters, _EDGE)
    ink, seen, ground = smooth_fill(premultiplied, ~is_pure)[wanted], premultiplied[wanted], ground[wanted]

    span, change, inside = ink - ground, seen - ground, letters[wanted]
    squared_span = np.einsum("ij,ij->i", span, span)
    coverage = (np.einsum("ij,ij->i", change, span) / squared_span.clip(1e-9)).clip(0, 1)
    # A pixel that is no mix of the two has a colour of its own: a letter's pattern, or the ground's.
    rest = change - coverage[:, None] * span
    is_mix = np.einsum("ij,ij->i", rest, rest) < squared_span * np.maximum(coverage / 2, _HAZE) ** 2
    is_mix &= squared_span > _LEAST_CONTRAST**2
    coverage = np.where(is_mix & (inside | (coverage > _HAZE)), coverage, inside)
    # Next to pure ink, though, an odd colour on the border comes from a ground that changes there.
    has_own_colour = inside & ~is_mix & ~(border & dilate(is_pure, _EDGE))[wanted]
    ink[has_own_colour] = seen[has_own_colour]
    return np.column_stack([ink[:, :3] / ink[:, 3:].clip(1e-6), coverage * ink[:, 3]])
