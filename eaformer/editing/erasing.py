"""Filling a hole with what surrounds it.

Each line of text gets the first of these that suits it: the flat or shaded ground round it,
a copy of a repeating pattern, or interpolation, which a small network corrects where there are edges.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from ..errors import InputError
from ..images.morphology import dilate
from .blocks import find_blocks, tiles_of
from .depth import spread_to_full_range
from .filler import corrected, open_filler
from .grain import add_grain
from .ground import fit_ground, largest_channel, level_of, mostly_one_colour, rounded, sample
from .interpolation import interpolate
from .letters import any_within, touching
from .patterns import continue_pattern

# A float32 (height, width, channels) picture from 0 to 255 and its boolean hole, to the filled picture.
Fill = Callable[[np.ndarray, np.ndarray], np.ndarray]

_CONTEXT = 20  # pixels round a hole that a fill sees
_DEEPEST_HOLE = 20  # pixels from its edge; a deeper one is filled at a smaller scale
_ON_GROUND = 2.5  # levels: rounding, and what is left of JPEG's ringing
_RINGING = 40  # levels
_EXACT_SHARE, _SPECKLED_SHARE = 0.4, 0.1  # of the pixels round a hole, on a plain ground saved as JPEG
_EDGE = 6  # levels from the local mean, which noise seldom reaches
_EDGY_SHARE = 0.02  # of the pixels round a hole, above which the network has work
_PATTERNED_SHARE = 0.05  # of them that are off the ground, above which a pattern is looked for


def erase(pixels: np.ndarray, hole: np.ndarray, fill: Fill | None = None) -> np.ndarray:
    """A copy of ``pixels`` with every channel filled anew where ``hole`` is not 0, and no other change.

    Args:
        pixels: Grey, RGB or RGBA, of 8 or 16 bits.
        hole: Of the picture's height and width.
        fill: For grounds that are neither smooth nor a pattern. By default, ``learned_fill``.
    """
    if hole.shape != pixels.shape[:2]:
        raise InputError(f"The mask's shape is {hole.shape}, and the picture's {pixels.shape[:2]}.")
    pixels, gains = spread_to_full_range(pixels)
    erased, unknown = np.atleast_3d(pixels.copy()), hole > 0
    for box, own, _ in find_blocks(unknown.copy(), 2 * _CONTEXT):
        _fill_exactly(erased[box], unknown[box], own)
    for box, own, _ in find_blocks(unknown.copy(), _CONTEXT, 0.1):
        _fill_at_its_scale(erased[box], unknown[box], own, fill or learned_fill)
        add_grain(erased[box], unknown[box], own)
        unknown[box] &= ~own
    return (erased if gains is None else np.floor_divide(erased, gains, out=erased)).reshape(pixels.shape)


def learned_fill(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Interpolation, corrected by the network if edges meet the hole and ONNX Runtime is installed."""
    filled = interpolate(picture, hole)
    ring = sample(dilate(hole, 2) & ~hole)
    if mostly_one_colour(filled[ring]):
        return filled  # the network would only smudge the exact lines and colours of a drawing
    detail = largest_channel(np.abs(filled[ring] - cv2.blur(filled, (7, 7)).reshape(filled.shape)[ring]))
    if np.sum(detail > _EDGE) > _EDGY_SHARE * len(detail) and (session := open_filler()) is not None:
        filled[..., :3] = corrected(session, filled[..., :3], hole)
    return filled


def _fill_exactly(pixels: np.ndarray, unknown: np.ndarray, hole: np.ndarray) -> None:
    """Fills the parts of ``hole`` that are on smooth ground or a pattern, and clears them in ``unknown``."""
    ring = dilate(hole, 1) & ~unknown
    if not ring.any():
        return
    rows, columns = sample(ring)
    ground = fit_ground(pixels, rows, columns)
    errors = largest_channel(np.abs(pixels[rows, columns] - ground.at(rows, columns))) / level_of(pixels)
    if np.mean(errors < _ON_GROUND) > 0.5:
        # Specks on a ground of one exact colour are the ringing of other art, which is not to be spread.
        is_faint = (errors > 0) & (errors < 2 * _ON_GROUND)
        is_speckled = np.mean(errors == 0) > _EXACT_SHARE and np.mean(is_faint) > _SPECKLED_SHARE
        off_ground = ring & (
            ground.distance(pixels) > int((_RINGING if is_speckled else _ON_GROUND) * level_of(pixels))
        )
        explained = hole & ~touching(hole, dilate(off_ground, 1)) if off_ground.any() else hole
        for channel, plane in enumerate(ground.planes(pixels)):
            np.copyto(pixels[..., channel], plane, where=explained)
        unknown &= ~explained
    if np.mean(errors > 2 * _EDGE) > _PATTERNED_SHARE and (unknown & hole).any():
        # A dot of screentone may lie wholly under a small hole, so the pattern overrules the ground.
        before = unknown.copy()
        unknown |= hole
        continue_pattern(pixels, unknown, hole, dilate(hole, 2) & ~unknown)
        unknown &= before


def _fill_at_its_scale(pixels: np.ndarray, unknown: np.ndarray, hole: np.ndarray, fill: Fill) -> None:
    if unknown.all():
        pixels[hole] = 0
        return
    depth = cv2.minMaxLoc(cv2.distanceTransform(unknown.view(np.uint8), cv2.DIST_C, 3), hole.view(np.uint8))[
        1
    ]
    if (reduction := math.ceil(depth / _DEEPEST_HOLE)) == 1:
        _fill_in_tiles(pixels, unknown, hole, fill)
        return
    small, small_hole = _reduced(pixels, unknown, reduction)
    _fill_in_tiles(small, small_hole, small_hole, fill)
    pixels[:] = np.atleast_3d(
        cv2.copyTo(cv2.resize(small, hole.shape[::-1]), hole.view(np.uint8), pixels.copy())
    )


def _reduced(pixels: np.ndarray, unknown: np.ndarray, reduction: int) -> tuple[np.ndarray, np.ndarray]:
    """A smaller picture and its hole, whose edge has the colours of the large hole's own edge."""
    width, height = (math.ceil(side / reduction) for side in unknown.shape[::-1])
    small = np.atleast_3d(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))
    small_hole = any_within(unknown, (width, height))
    rows, columns = np.divmod(np.flatnonzero(dilate(unknown, 1) & ~unknown), unknown.shape[1])
    cells = (2 * rows + 1) * height // (2 * unknown.shape[0]) * width
    cells += (2 * columns + 1) * width // (2 * unknown.shape[1])
    cells, members, counts = np.unique(cells, return_inverse=True, return_counts=True)
    means = [np.bincount(members, channel) / counts for channel in pixels[rows, columns].T]
    small[np.divmod(cells, width)], small_hole.flat[cells] = rounded(np.transpose(means), pixels), False
    return small, small_hole


def _fill_in_tiles(pixels: np.ndarray, unknown: np.ndarray, hole: np.ndarray, fill: Fill) -> None:
    """Each tile sees what the tiles before it filled, so they meet without a seam."""
    unknown, level = unknown.copy(), level_of(pixels)
    for box, own in tiles_of(hole, _CONTEXT):
        filled = fill(pixels[box].astype(np.float32) / level, np.ascontiguousarray(unknown[box]))
        y, x = np.nonzero(own)
        pixels[box][y, x], unknown[box][y, x] = rounded(filled[y, x] * level, pixels), False
