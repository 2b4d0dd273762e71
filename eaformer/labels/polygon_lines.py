"""One region a line, as the ICDAR competitions write them: ``x1,y1,x2,y2,...,word``."""

import re
from contextlib import suppress
from itertools import takewhile

import cv2
import numpy as np

from ..errors import InputError
from .regions import ILLEGIBLE, Region, make_region

_NUMBER = re.compile(r"\s*[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")
_SEPARATOR = re.compile(r"\s*([,;\t])|\s")
_THOUSANDS = re.compile(r"0[0-9]+")

# Shares of a quadrilateral's shortest side.
_BOX_SKEW = 0.5  # by how much opposite sides may differ in a word's box
_NEAR_EDGE = 0.25  # a further corner this close to the last side changes little, whatever it is
_FAR_FROM_EDGE = 1  # outlines that people draw bulge by less than this


def parse_line(line: str) -> Region:
    line = line.strip()
    if line.startswith('"'):  # a spreadsheet has quoted every field
        line = line.replace('"', "")
    first_gap = _SEPARATOR.search(line)
    separator = first_gap[1] if first_gap else ","
    fields = line.split(separator)
    corners = _count_corners(fields)
    if corners < 2 or (corners < 4 and _is_damaged_quadrilateral(fields, corners)):
        raise InputError(f"expected x1,y1,x2,y2,...,word, not {line[:60]!r}.")
    word = (separator or " ").join(fields[2 * corners :]).strip()
    if len(word) > 1 and word[0] == word[-1] == '"':
        word = word[1:-1]
    coordinates = [float(field) for field in fields[: 2 * corners]]
    if all(0 <= value <= 1 for value in coordinates[1:]) and any(value % 1 for value in coordinates):
        raise InputError("the coordinates are fractions of the picture's size. Expected pixels.")
    # MLT names the script before the word.
    return make_region(coordinates, word, ignored=word.rstrip(",;").endswith(f",{ILLEGIBLE}"))


def format_line(region: Region) -> str:
    coordinates = ",".join(f"{value:.2f}".rstrip("0").rstrip(".") for value in region.points.ravel())
    word = ILLEGIBLE if region.ignored else " ".join(region.text.split())
    plain = f"{coordinates},{word}"
    with suppress(InputError):
        if parse_line(plain).text == word:
            return plain
    return f'{coordinates},"{word}"'


def _count_corners(fields: list[str]) -> int:
    """How many pairs of leading numbers are corners. A word such as 1,000,000 starts with numbers too."""
    numbers = list(takewhile(_NUMBER.fullmatch, fields))
    corners = len(numbers) // 2
    if len(fields) == len(numbers) == 10:
        return 4  # a price or a count, far likelier than five corners without a word
    rest = fields[2 * corners :]
    if not rest or rest[0][:1].isdigit():
        while corners > 4 and not _ends_in_corner(numbers[: 2 * corners]):
            corners -= 1
    word = "".join(fields[2 * corners :]).strip()
    if corners in (5, 6) and word and not word.startswith(('"', ILLEGIBLE)):
        return _corners_before_word(_points(numbers[: 2 * corners]))
    return corners


def _corners_before_word(points: np.ndarray) -> int:
    """Where four corners already make a box, more numbers may begin the word, as in ``27,29,MILL LANE``."""
    a, b, c, d = points[:4]
    side = min(np.linalg.norm(b - a), np.linalg.norm(c - b))
    if np.linalg.norm(a - b + c - d) >= _BOX_SKEW * side:
        return len(points)
    last_side = points[[3, 0]]
    bulge = max(abs(cv2.pointPolygonTest(last_side, point, True)) for point in points[4:].tolist()) / side
    if len(points) == 5 and bulge > _NEAR_EDGE and not cv2.isContourConvex(points):
        return 4
    if bulge <= _FAR_FROM_EDGE:
        return len(points)
    raise InputError(
        f"after a whole box, {points[4, 0]:g},{points[4, 1]:g} may be a corner or begin the word. "
        "Put the word in double quotes."
    )


def _points(numbers: list[str]) -> np.ndarray:
    return np.array([float(number) for number in numbers]).reshape(-1, 2).clip(-1e9, 1e9).astype(np.float32)


def _is_damaged_quadrilateral(fields: list[str], corners: int) -> bool:
    """Seven numbers where eight belong would otherwise pass for a box or a triangle with an odd word."""
    quoted = "".join(fields[2 * corners :]).lstrip().startswith('"')
    return not quoted and sum(bool(_NUMBER.fullmatch(field)) for field in fields[:8]) == 7


def _ends_in_corner(numbers: list[str]) -> bool:
    """Whether the last pair is written like a corner, and lies no further off than the polygon is long."""
    if any(_THOUSANDS.fullmatch(number) for number in numbers[-2:]):
        return False
    points = _points(numbers)
    low, high = points[:-1].min(axis=0), points[:-1].max(axis=0)
    return bool(np.maximum(low - points[-1], points[-1] - high).max() <= (high - low).max())
