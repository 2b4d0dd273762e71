"""A word or line of text, located by a polygon."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .masks import IGNORE, TEXT

ILLEGIBLE = "###"

_LARGEST_COORDINATE = 1_000_000


@dataclass(frozen=True, eq=False)
class Region:
    points: np.ndarray  # (corners, 2) float32, x then y, in pixels
    text: str = ""
    ignored: bool = False  # illegible or hard: counts neither as text nor as background
    # The outlines of the pieces and holes of a region that was saved as pixels. `points` is then their hull.
    contours: tuple[np.ndarray, ...] = ()

    @property
    def corner_pixels(self) -> np.ndarray:
        return np.rint(self.points).astype(np.int32)

    @property
    def outlines(self) -> list[np.ndarray]:
        """The exact shape, as OpenCV draws and fills it."""
        return [np.rint(ring).astype(np.int32) for ring in self.contours or (self.points,)]

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Region":
        """With ``move`` applied to each array of points."""
        return replace(self, points=move(self.points), contours=tuple(map(move, self.contours)))


@dataclass(frozen=True)
class PictureRegions:
    """All that a polygon file says about one picture."""

    path: Path  # of the polygon file
    regions: tuple[Region, ...]
    shape: tuple[int, int] | None = None  # the picture's height and width, where the file states them
    in_fractions: bool = False  # of the picture's width and height, not in pixels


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


def fill_regions(canvas: np.ndarray, regions: Iterable[Region], value: int) -> np.ndarray:
    """Paint the regions, outlines included, into the canvas, and return it."""
    for region in regions:  # one by one, or OpenCV would leave overlaps empty
        cv2.fillPoly(canvas, region.outlines, (value,))
    return canvas


def area_map(regions: Sequence[Region], shape: tuple[int, int]) -> np.ndarray:
    """1 in legible regions, 255 in the rest of the illegible ones, 0 elsewhere."""
    area = fill_regions(np.zeros(shape, np.uint8), (region for region in regions if region.ignored), IGNORE)
    return fill_regions(area, (region for region in regions if not region.ignored), TEXT)
