"""The classical fill: smooth, except where a row or a column runs straight through the hole."""

import cv2
import numpy as np

from ..images.morphology import dilate
from .ground import largest_channel

_ROUGHNESS = 8.0  # levels: a run whose ends differ by this much counts as much as the smooth fill
_NOISE = 1.0  # levels
_PROMINENCE_COST = 2  # so that two specks of a texture, alike by chance, do not pass for a line


def smooth_fill(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """A float32 (height, width, channels) picture with its hole filled by push-pull interpolation."""
    # Only the pixels next to the hole count, or a dark line a little further off would tint the fill.
    ring = (dilate(hole, 1) & ~hole).astype(np.float32)
    membrane = _pull(picture * _spread(ring, picture), ring).reshape(picture.shape)
    return cv2.copyTo(membrane, hole.view(np.uint8), picture.copy()).reshape(picture.shape)


def _spread(plane: np.ndarray, like: np.ndarray) -> np.ndarray:
    return plane if like.ndim == 2 else cv2.merge([plane] * like.shape[2]).reshape(like.shape)


def _pull(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``weighted`` holds colours times ``weights``. What is missing is taken from a coarser level."""
    height, width = weights.shape
    if weights.min() >= 1 or max(height, width) == 1:
        return weighted / _spread(weights.clip(1e-12), weighted)
    half = (width + 1) // 2, (height + 1) // 2
    coarse, coarse_weights = (
        cv2.resize(a, half, interpolation=cv2.INTER_LINEAR) for a in (weighted, weights)
    )
    # Half of a coarse pixel's area is enough to know it.
    gain = 1 / np.maximum(coarse_weights, 0.5)
    coarse = _pull(coarse * _spread(gain, coarse), coarse_weights * gain)
    missing = _spread(1 - weights, weighted)
    filled = weighted + missing * cv2.resize(coarse, (width, height)).reshape(weighted.shape)
    return weighted + missing * cv2.blur(filled, (3, 3)).reshape(weighted.shape)


def _along_rows(picture: np.ndarray, blurred: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the hole's pixels in reading order: the line between the ends of their run, and its weight."""
    width = hole.shape[1]
    rows, columns = np.divmod(np.flatnonzero(np.diff(hole, axis=1, prepend=False, append=False)), width + 1)
    rows, starts, stops = rows[::2], columns[::2], columns[1::2]
    lengths = stops - starts
    ends = np.array([starts - 1, stops]).clip(0, width - 1)
    beyond = np.array([starts - 2, stops + 1]).clip(0, width - 1)
    first, last = both = picture[rows, ends]
    bends = np.abs(picture[rows, beyond] - both) * ~hole[rows, beyond, None]
    roughness = largest_channel(np.abs(first - last) + bends[0] + bends[1])
    # Where a line crosses a flat ground, both directions are smooth. The line wins: its ends stand out.
    prominence = np.minimum(*largest_channel(np.abs(both - blurred[rows, ends])))
    prominence = (prominence - _PROMINENCE_COST * roughness).clip(0)
    weights = ((_ROUGHNESS + prominence) / (roughness + _NOISE)) ** 2 * ((starts > 0) & (stops < width))
    slopes = (last - first) / (lengths[:, None] + 1).astype(np.float32)
    steps = np.arange(1, lengths.sum() + 1) - np.repeat(lengths.cumsum() - lengths, lengths)
    colours = np.repeat(first, lengths, axis=0) + np.repeat(slopes, lengths, axis=0) * steps[:, None].astype(
        np.float32
    )
    return colours, np.repeat(weights.astype(np.float32), lengths)


def interpolate(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """A float32 (height, width, channels) picture from 0 to 255, with its boolean hole filled."""
    filled = smooth_fill(picture, hole)
    flat, places = filled.reshape(-1, filled.shape[2]), np.flatnonzero(hole)
    blurred = cv2.blur(filled, (7, 7)).reshape(filled.shape)
    across, across_weights = _along_rows(filled, blurred, hole)
    down, down_weights = _along_rows(
        filled.swapaxes(0, 1), blurred.swapaxes(0, 1), np.ascontiguousarray(hole.T)
    )
    order = np.empty(hole.shape[::-1], np.int32)
    order[hole.T] = np.arange(len(places))
    order = order.T[hole]
    down, down_weights = down.take(order, axis=0), down_weights.take(order)
    total = flat.take(places, axis=0) + across * across_weights[:, None] + down * down_weights[:, None]
    flat[places] = total / (1 + across_weights + down_weights)[:, None]
    return filled
