"""YOLO's lines: a class, then a box's centre and size or a polygon's corners, as fractions of the picture."""

import re

import numpy as np

from ..errors import InputError
from .regions import Region, make_region

_LINE = re.compile(r"\s*[0-9]+(\.0*)?(\s+[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?){4,}\s*")
_OVERHANG = 0.5  # corners of a rotated box may lie outside the picture
_FEW_CLASSES = 10  # a first number below this is likelier a class than a word's left edge


def is_yolo(line: str) -> bool:
    """Whatever its class, no word in pixels is as small as these numbers."""
    return bool(_LINE.fullmatch(line)) and _are_fractions(_numbers(line)[:4])


def may_be_yolo_in_pixels(line: str) -> bool:
    return (
        bool(_LINE.fullmatch(line)) and len(_numbers(line)) % 2 == 0 and float(line.split()[0]) < _FEW_CLASSES
    )


def parse_yolo_line(line: str) -> Region:
    """A line of detection, segmentation or oriented boxes. Every class counts as text."""
    numbers = _numbers(line) if _LINE.fullmatch(line) else np.empty(0)
    if len(numbers) == 5:  # a box with a confidence or a track's number
        numbers = numbers[:4]
    if len(numbers) == 0 or len(numbers) % 2 or not _are_fractions(numbers):
        raise InputError(
            "expected YOLO's `class x y width height` or `class x1 y1 x2 y2 x3 y3 ...`, in fractions of the "
            f"picture's size, not {line.strip()[:60]!r}."
        )
    if len(numbers) == 4:
        centre, size = numbers[:2], numbers[2:]
        return make_region([centre - size / 2, centre + size / 2])
    return make_region(numbers)


def _numbers(line: str) -> np.ndarray:
    return np.array([float(field) for field in line.split()[1:]])


def _are_fractions(numbers: np.ndarray) -> bool:
    return bool(((numbers >= -_OVERHANG) & (numbers <= 1 + _OVERHANG)).all())
