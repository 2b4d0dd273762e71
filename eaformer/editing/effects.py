"""Finding all that letters changed in a picture: fill, outline, shadow, glow, soft rim and JPEG's ringing."""

import math

import cv2
import numpy as np

from ..images.morphology import distance_to
from .blocks import find_blocks
from .depth import spread_to_full_range
from .flat_effects import RINGING, changed_on_flat_ground
from .ground import level_of
from .letters import any_within, touching
from .styles import WIDEST_EFFECT, cast_rays, effect_width, is_plain, shadow_shift

_RIM = 1.5  # pixels: the eight neighbours, which anti-aliasing always reaches
_SAFETY = (1.0, 0.02)  # pixels and letter sizes more, where the ground is too busy to show an effect's end
_LARGEST_BLOCK = 1_000_000  # pixels; huge letters are examined at a smaller scale, which bounds the memory
_SMALLEST_REDUCED = 48  # pixels: the least size that this leaves them
_PAST_RIM = (2.5, 4)  # pixels from the letters
_HINTED_SHARE = 0.15  # of that band, which even a short shadow covers
_FEWEST_PIXELS = 40  # a smaller speck has too short an edge to show a style


def find_effects(pixels: np.ndarray, mask: np.ndarray, hint: np.ndarray | None = None) -> np.ndarray:
    """uint8, 255 on ``mask`` and on everything that its letters changed round them.

    Args:
        pixels: Grey, RGB or RGBA, of 8 or 16 bits.
        mask: Not 0 on the letters.
        hint: A model's log-odds that a letter changed each pixel. It counts only next to ``mask``.
    """
    pixels, all_letters = spread_to_full_range(pixels)[0], mask > 0
    found = all_letters.copy()
    for box, letters, size in find_blocks(all_letters, WIDEST_EFFECT[0] + RINGING, WIDEST_EFFECT[1]):
        hinted = np.zeros_like(letters) if hint is None else hint[box] > 0
        crop, flags = pixels[box], [letters, all_letters[box], hinted]
        scale = max(math.sqrt(_LARGEST_BLOCK / letters.size), _SMALLEST_REDUCED / size)
        if scale >= 1:
            found[box] |= _changed(crop, size, *flags)
        else:
            small = [math.ceil(side * scale) for side in letters.shape[::-1]]
            crop = cv2.resize(crop, small, interpolation=cv2.INTER_AREA)
            changed = _changed(crop, size * scale, *(any_within(each, small) for each in flags))
            found[box] |= cv2.resize(changed * np.uint8(255), letters.shape[::-1]) > 0
    return found.view(np.uint8) * np.uint8(255)


def _changed(
    pixels: np.ndarray, size: float, letters: np.ndarray, all_letters: np.ndarray, hinted: np.ndarray
) -> np.ndarray:
    """What the letters of one block changed."""
    if pixels.dtype != np.uint8:
        pixels = cv2.convertScaleAbs(pixels, alpha=1 / level_of(pixels))
    pixels, to_letters = np.ascontiguousarray(np.atleast_3d(pixels)), distance_to(letters)
    distance = _with_measured_effects(pixels, letters, to_letters, size)
    if hinted.any() and (shape := _hinted_effects(hinted, to_letters, size)) is not None:
        distance = np.minimum(distance, distance_to(shape) - 1)
    changed = changed_on_flat_ground(pixels, distance, size, all_letters)
    return distance <= _SAFETY[0] + _SAFETY[1] * size if changed is None else changed


def _with_measured_effects(
    pixels: np.ndarray, letters: np.ndarray, distance: np.ndarray, size: float
) -> np.ndarray:
    """From the distance to the letters, that to their outline, glow and shadow. It is negative inside."""

    def from_rim_of(shape: np.ndarray, distance: np.ndarray) -> np.ndarray:
        return distance - max(effect_width(pixels, cast_rays(shape), distance, size) + 0.5, _RIM)

    if np.count_nonzero(letters) < _FEWEST_PIXELS or is_plain(pixels, distance):
        return distance - _RIM
    distance = from_rim_of(letters, distance)
    # An outline casts the shadow together with its letter.
    outlined = letters | (distance <= -1)
    if (shift := shadow_shift(pixels, outlined, size)) is None:
        return distance
    shape = _swept(outlined, *shift)
    return np.minimum(distance, from_rim_of(shape, distance_to(shape)))


def _hinted_effects(hinted: np.ndarray, distance: np.ndarray, size: float) -> np.ndarray | None:
    """The letters with the hinted pixels that hang on them, unless those are no more than a rim.

    A hint is too coarse for a rim, and would cut into a balloon's line.
    """
    band = (distance > _PAST_RIM[0]) & (distance <= _PAST_RIM[1])
    if np.count_nonzero(hinted & band) <= _HINTED_SHARE * np.count_nonzero(band):
        return None
    letters = distance == 0
    return touching(hinted & (distance <= WIDEST_EFFECT[0] + WIDEST_EFFECT[1] * size) | letters, letters)


def _swept(shape: np.ndarray, x: int, y: int) -> np.ndarray:
    """All that a shape covers on its way to (x, y), since extruded letters have sides."""
    swept, steps, done = shape.view(np.uint8), max(abs(x), abs(y)), 0
    while done < steps:  # each round doubles the way
        more = min(done + 1, steps - done)
        move = np.array([[1, 0, x * more / steps], [0, 1, y * more / steps]])
        swept = np.maximum(swept, cv2.warpAffine(swept, move, shape.shape[::-1], flags=cv2.INTER_NEAREST))
        done += more
    return swept.view(bool)
