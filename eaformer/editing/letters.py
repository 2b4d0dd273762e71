"""The connected pieces of a mask, and the boxes round them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

Box = tuple[slice, slice]


class Piece(NamedTuple):
    """A letter, a part of one, or several that touch."""

    box: Box  # rows and columns
    pixels: np.ndarray  # bool, within the box
    hull: np.ndarray  # (corners, 2) int32, x then y
    stroke_width: float


def find_pieces(mask: np.ndarray) -> Iterator[Piece]:
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(mask)
    for number, (left, top, width, height, area) in enumerate(boxes[1:].tolist(), start=1):
        box = slice(top, top + height), slice(left, left + width)
        pixels = numbers[box] == number
        outlines = cv2.findContours(pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        length = sum(
            cv2.arcLength(outline, True) + 4 for outline in outlines
        )  # along the pixels' outer sides
        hull = cv2.convexHull(np.concatenate(outlines))[:, 0] + np.array([left, top], np.int32)
        yield Piece(box, pixels, hull, max(2 * area / length, 1))


def widened(box: Box, margin: int, shape: tuple[int, ...]) -> Box:
    """``box`` with a margin on every side, as far as a picture of this shape reaches."""
    rows, columns = (
        slice(max(span.start - margin, 0), min(span.stop + margin, side))
        for span, side in zip(box, shape[:2], strict=True)
    )
    return rows, columns


def placed(pixels: np.ndarray, own: Box, wider: Box) -> np.ndarray:
    """The pixels of one box within a wider one, with zeros round them."""
    result = np.zeros([span.stop - span.start for span in wider], pixels.dtype)
    result[tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(own, wider, strict=True))] = (
        pixels
    )
    return result


def any_within(mask: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """A boolean mask at a smaller width and height, true wherever any of it was."""
    return cv2.resize(mask * np.uint16(65535), size, interpolation=cv2.INTER_AREA) > 0


def touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of a boolean mask that have a pixel among the seeds."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    numbers, is_kept = np.asarray(labels, np.int32), np.zeros(count, bool)
    is_kept[numbers[seeds & mask]] = True
    return np.take(is_kept, numbers)
