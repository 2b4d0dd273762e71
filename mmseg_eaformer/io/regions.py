"""A word or line of text, located by a polygon."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError

ILLEGIBLE = "###"

_LARGEST_COORDINATE = 1_000_000


@dataclass(frozen=True, eq=False)
class Region:
    points: np.ndarray  # (corners, 2) float32, x then y, in pixels
    text: str = ""
    ignored: bool = False  # illegible or hard: counts neither as text nor as background


def make_region(coordinates: object, text: str = "", ignored: bool = False) -> Region:
    """A region from a file's numbers, flat or in pairs. Two points are opposite corners of a box."""
    try:
        points = np.array(coordinates, np.float64).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected pairs of numbers, not {str(coordinates)[:60]}.") from error
    if len(points) < 2:
        raise InputError("a region needs three corners or more, or two opposite corners of a box.")
    if not (abs(points) <= _LARGEST_COORDINATE).all():
        raise InputError(f"expected coordinates in pixels, not {abs(points).max():g}.")
    if len(points) == 2:
        (left, top), (right, bottom) = points
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Region(points.astype(np.float32), text, ignored or text.strip(",; ") == ILLEGIBLE)
