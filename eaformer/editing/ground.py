"""A flat or smoothly shaded ground, as a quadratic in x and y for each channel."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

_SAMPLES = 400
_SCALES = (24, 10, 4, 2)  # levels: each round of the fit ignores smaller outliers than the last
_POWERS = np.array([(0, 0), (0, 1), (1, 0), (0, 2), (1, 1), (2, 0)])  # of y and x
_RIDGE = np.diag([0, 1e-3, 1e-3, 1e-2, 1e-2, 1e-2])  # what the samples leave open stays level


def level_of(pixels: np.ndarray) -> int:
    """The step that one level of an 8-bit picture takes in these pixels."""
    return np.iinfo(pixels.dtype).max // 255


def rounded(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """``values`` in the integer type of ``like``."""
    return np.rint(values).clip(0, np.iinfo(like.dtype).max).astype(like.dtype)


def sample(where: np.ndarray, count: int = _SAMPLES) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of at most ``count`` pixels, spread over a boolean mask."""
    places = np.flatnonzero(where)
    if len(places) > count:
        # Steps of the golden ratio fall in with no period of the picture.
        places = places[(np.arange(count) * 0.6180339887 % 1 * len(places)).astype(int)]
    return np.divmod(places, where.shape[1])


def largest_channel(values: np.ndarray) -> np.ndarray:
    """``values.max(axis=-1)``, which NumPy does many times slower."""
    largest = values[..., 0]
    for channel in range(1, values.shape[-1]):
        largest = np.maximum(largest, values[..., channel])
    return largest


def median(values: np.ndarray) -> np.ndarray:
    """The middle value along the first axis, without the overhead of ``np.median``."""
    return np.partition(values, len(values) // 2, axis=0)[len(values) // 2]


def mostly_one_colour(colours: np.ndarray) -> bool:
    """Whether most of these (pixels, channels) colours from 0 to 255 are the same, as on a drawn ground."""
    values = colours.astype(np.float32)
    return not len(values) or bool(np.mean(largest_channel(np.abs(values - median(values))) <= 1) > 0.5)


class Ground(NamedTuple):
    coefficients: np.ndarray  # (6, channels), for coordinates from -1 to 1
    shape: tuple[int, ...]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(pixels, channels)."""
        return _terms(rows, columns, self.shape) @ self.coefficients

    def planes(self, like: np.ndarray) -> Iterator[np.ndarray]:
        """Each whole channel in turn, rounded to the type of ``like``."""
        if not self.coefficients[1:].any():
            yield from (
                np.full(self.shape[:2], value, like.dtype) for value in rounded(self.coefficients[0], like)
            )
            return
        y, x = (_centred(np.arange(side, dtype=np.float32), side) for side in self.shape[:2])
        y, x = np.array([np.ones_like(y), y, y * y]).T, np.array([np.ones_like(x), x, x * x])
        matrix, depth = np.zeros((3, 3), np.float32), cv2.CV_8U if like.dtype == np.uint8 else cv2.CV_16U
        for coefficients in self.coefficients.T:
            matrix[tuple(_POWERS.T)] = coefficients
            plane = y @ matrix @ x
            yield cv2.addWeighted(plane, 1, plane, 0, 0, dtype=depth)  # rounds and clips in one pass

    def distance(self, pixels: np.ndarray) -> np.ndarray:
        """How far each pixel is from the ground in its furthest channel."""
        return reduce(np.maximum, map(cv2.absdiff, cv2.split(pixels), self.planes(pixels)))


def _centred(places: np.ndarray, side: int) -> np.ndarray:
    return places * (2 / side) - 1


def _terms(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    y, x = _centred(rows, shape[0]), _centred(columns, shape[1])
    return np.array([np.ones_like(x), x, y, x * x, x * y, y * y]).T


def fit_ground(pixels: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Ground:
    """The ground that most of these pixels of a (height, width, channels) picture lie on.

    Iteratively reweighted least squares, so that a line or a patch of another colour does not shift it.
    """
    colours, terms = pixels[rows, columns].astype(np.float64), _terms(rows, columns, pixels.shape)
    coefficients = np.zeros((len(_POWERS), pixels.shape[2]))
    coefficients[0] = median(colours)
    if np.mean(largest_channel(colours != coefficients[0])) > 0.55:  # otherwise it is one exact colour
        for scale in _SCALES:
            errors = largest_channel(np.abs(colours - terms @ coefficients)) / (scale * level_of(pixels))
            weighted = terms.T / (1 + errors * errors) ** 2
            coefficients = np.linalg.solve(weighted @ terms + _RIDGE * weighted[0].mean(), weighted @ colours)
    return Ground(coefficients, pixels.shape)
