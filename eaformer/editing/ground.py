"""A flat or smoothly shaded ground, as a quadratic in x and y for each channel."""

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


class Ground(NamedTuple):
    coefficients: np.ndarray  # (6, channels), for coordinates from -1 to 1
    shape: tuple[int, ...]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(pixels, channels)."""
        return _terms(rows, columns, self.shape) @ self.coefficients

    def plane(self, channel: int) -> np.ndarray:
        """One whole channel, in float32."""
        y, x = (np.vander(_centred(np.arange(side), side), 3, increasing=True) for side in self.shape[:2])
        matrix = np.zeros((3, 3))
        matrix[tuple(_POWERS.T)] = self.coefficients[:, channel]
        return (y @ matrix).astype(np.float32) @ x.T.astype(np.float32)

    def distance(self, pixels: np.ndarray) -> np.ndarray:
        """How far each pixel is from the ground in its furthest channel, in 8-bit levels."""
        furthest = np.zeros(self.shape[:2], np.uint8)
        for channel, plane in enumerate(cv2.split(pixels)):
            difference = cv2.subtract(plane, self.plane(channel), dtype=cv2.CV_32F)
            np.maximum(furthest, cv2.convertScaleAbs(difference, alpha=1 / level_of(pixels)), out=furthest)
        return furthest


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
