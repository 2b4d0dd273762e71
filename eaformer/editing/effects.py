"""Finding all that letters changed in a picture: fill, outline, shadow, glow, soft rim and JPEG's ringing."""

import cv2
import numpy as np

from .blocks import find_blocks
from .flat_effects import RINGING, changed_on_flat_ground
from .ground import level_of
from .letters import distance_to, touching
from .styles import WIDEST_EFFECT, cast_rays, effect_width, is_plain, shadow_shift

_RIM = 1.5  # pixels: the eight neighbours, which anti-aliasing always reaches
_SAFETY = (1.0, 0.02)  # pixels and letter sizes more, where the ground is too busy to show an effect's end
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
    all_letters = mask > 0
    found = all_letters.copy()
    for box, letters, size in find_blocks(all_letters, WIDEST_EFFECT[0] + RINGING, WIDEST_EFFECT[1]):
        crop = np.atleast_3d(pixels[box])
        crop = np.ascontiguousarray(
            crop if crop.dtype == np.uint8 else (crop // level_of(crop)).astype(np.uint8)
        )
        to_letters = distance_to(letters)
        distance = _with_measured_effects(crop, letters, to_letters, size)
        if hint is not None and (hinted := _hinted_effects(hint[box] > 0, to_letters, size)) is not None:
            distance = np.minimum(distance, distance_to(hinted) - 1)
        changed = changed_on_flat_ground(crop, distance, size, all_letters[box])
        found[box] |= distance <= _SAFETY[0] + _SAFETY[1] * size if changed is None else changed
    return found.view(np.uint8) * np.uint8(255)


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
        swept = swept | cv2.warpAffine(swept, move, shape.shape[::-1], flags=cv2.INTER_NEAREST)
        done += more
    return swept.view(bool)
