"""Measuring a text's outline, glow and shadow, on any ground.

An effect follows the letters' shape and the ground does not. So rays are cast outward from their edges,
and an effect is a change that most rays meet at the same distance, whichever way they point.
"""

from typing import NamedTuple

import cv2
import numpy as np

from .ground import largest_channel, median, sample

WIDEST_EFFECT = (10, 0.5)  # pixels plus letter sizes
WIDEST_OUTLINE = 0.35  # letter sizes; beyond this, an edge round the letters is a badge's
_RAYS = 384
_STEPS_A_SIZE = 48  # large letters are measured in steps of more than a pixel
_SECTORS = 8
_CLEAR_CHANGE = 5  # levels; a ray that changes more has no more say
# The mean vote, from -1 to 1, of three quarters of the directions. An effect starts at the first and lasts
# while it has the second. A box that lies tight round a line of text scores up to a third.
_AGREEMENT, _LASTING_AGREEMENT = 0.4, 0.2
_PLAIN_SHARE = 0.85
_BUSY = 12  # levels: more than an outline's own colour varies
_SHADOW_RAYS = 96
_LONGEST_SHADOW = 0.25  # letter sizes
_SHADOW_SHIFTS = 7  # tried on each side of the letters, in x and in y
_SHADOW_AGREEMENT = 0.45


class Rays(NamedTuple):
    starts: np.ndarray  # (rays, 2) float32, x then y, on the shape's outermost pixels
    directions: np.ndarray  # (rays, 2), outward and of length 1


def cast_rays(shape: np.ndarray, count: int = _RAYS) -> Rays:
    contours = cv2.findContours(shape.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    points = np.concatenate(contours).reshape(-1, 2).astype(np.float32)
    chosen = np.linspace(0, len(points) - 1, min(count, len(points))).astype(int)
    tangents = points.take(chosen + 2, axis=0, mode="wrap") - points.take(chosen - 2, axis=0, mode="wrap")
    lengths = np.hypot(*tangents.T)[:, None].clip(1e-3)
    return Rays(points[chosen], tangents[:, ::-1] * np.array([-1, 1], np.float32) / lengths)


def _read(picture: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The nearest pixels, and 0 outside the picture."""
    height, width = picture.shape[:2]
    columns, rows = np.rint(x).astype(np.intp), np.rint(y).astype(np.intp)
    values = picture.reshape(height * width, *picture.shape[2:]).take(
        rows * width + columns, axis=0, mode="clip"
    )
    values[(columns < 0) | (columns >= width) | (rows < 0) | (rows >= height)] = 0
    return values


def is_plain(pixels: np.ndarray, distance: np.ndarray) -> bool:
    """Whether the ground's one colour comes right up to the letters, as it does for most text."""
    near, far = (
        pixels[sample(band, _SHADOW_RAYS)] for band in ((distance > 2) & (distance < 4), distance >= 4)
    )
    if not len(near) or not len(far):
        return True
    return bool(
        np.mean(largest_channel(np.abs(near - median(far).astype(int))) <= _CLEAR_CHANGE) > _PLAIN_SHARE
    )


def effect_width(pixels: np.ndarray, rays: Rays, distance: np.ndarray, size: float) -> float:
    """How many pixels a soft rim, an outline or a glow reaches out of the shape that ``distance`` is from."""
    step = max(size / _STEPS_A_SIZE, 1)
    lengths = np.arange(
        1, (WIDEST_EFFECT[0] + WIDEST_EFFECT[1] * size) / step + 3, dtype=np.float32
    ) * np.float32(step)
    x, y = (rays.starts[:, axis, None] + rays.directions[:, axis, None] * lengths for axis in (0, 1))
    # A ray ends where it nears another letter or leaves the picture.
    is_open = (_read(distance, x, y) > 0.8 * lengths - 0.7)[:, 2:]
    colours = _read(pixels, x, y).astype(np.float32)
    changes = colours[:, 2:] - colours[:, :-2]
    # On a ground that is lighter here and darker there, an outline still ends where the rays start to change.
    is_busy = (largest_channel(np.abs(changes)) > _BUSY).astype(np.float32)
    onsets = np.zeros_like(is_busy)
    onsets[:, 3:] = is_busy[:, 3:] - np.maximum(is_busy[:, 1:-2], is_busy[:, :-3])
    votes = np.dstack([(changes / _CLEAR_CHANGE).clip(-1, 1), onsets]) * is_open[..., None]

    angles = np.arctan2(rays.directions[:, 1], rays.directions[:, 0])
    sectors = np.rint(angles * _SECTORS / (2 * np.pi)) % _SECTORS == np.arange(_SECTORS)[:, None]
    members = sectors.astype(np.float32)
    counts = (members @ is_open.astype(np.float32))[..., None]
    means = (members @ votes.reshape(len(votes), -1)).reshape(_SECTORS, *votes.shape[1:]) / (counts + 1)
    ranked = np.sort(means, axis=0)
    # (steps, brightening and darkening of each channel, and the onset)
    agreements = np.hstack([ranked[_SECTORS // 4], -ranked[-1 - _SECTORS // 4, :, :-1]])

    width, lasts = 0.0, np.zeros(agreements.shape[1], bool)
    for length, agreement in zip(lengths.tolist(), agreements, strict=False):
        if length > WIDEST_OUTLINE * size + 2:
            is_effect = lasts & (agreement > _LASTING_AGREEMENT)
        else:
            is_effect = agreement > np.where(lasts | (length <= lengths[0]), _LASTING_AGREEMENT, _AGREEMENT)
        width, lasts = length if is_effect.any() else width, is_effect
    return width


def shadow_shift(pixels: np.ndarray, shape: np.ndarray, size: float) -> tuple[int, int] | None:
    """The x and y by which a darker or lighter copy of the boolean ``shape`` lies beside it, if one does."""
    rays = cast_rays(shape, _SHADOW_RAYS)
    brightness = cv2.transform(pixels, np.full((1, pixels.shape[2]), 1 / pixels.shape[2]))
    # 0 marks what cannot be seen: the shape itself, and all outside the picture.
    seen = np.where(shape, 0, np.maximum(brightness, 1)).astype(np.int16)
    step = max(_LONGEST_SHADOW * size / _SHADOW_SHIFTS, 1)
    count = min(int(_LONGEST_SHADOW * size) + 2, _SHADOW_SHIFTS)
    shifts = np.rint(np.mgrid[-count : count + 1, -count : count + 1].reshape(2, -1, 1) * step).astype(
        np.float32
    )
    inner, outer = (
        _read(seen, *((rays.starts + rays.directions * length).T[:, None] + shifts))
        for length in (np.float32(-step), np.float32(step + 1))
    )
    visible = (inner > 0) & (outer > 0)
    votes = ((outer - inner).clip(-2 * _CLEAR_CHANGE, 2 * _CLEAR_CHANGE) * visible).sum(axis=1) / (
        2 * _CLEAR_CHANGE
    )
    # A few visible rays may agree by chance, or along one straight edge.
    scores = np.abs(votes) / (visible.sum(axis=1) + _SHADOW_RAYS / 4)
    best = int(scores.argmax())
    return (int(shifts[0, best, 0]), int(shifts[1, best, 0])) if scores[best] > _SHADOW_AGREEMENT else None
