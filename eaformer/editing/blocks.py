"""Dividing a mask into lines and paragraphs, so that work is done only where there is text."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from .letters import Box, placed, widened

_GAPS = (0.6, 0.15)  # of a letter's size: how far it reaches for neighbours sideways, and up and down
_GRID = 4  # pixels: neighbours are found on a picture this much smaller
_LONGEST_BLOCK = 32  # letter sizes: beyond this the ground differs, and slanted lines' boxes overlap too much
_SMALLEST_SIZE = 8  # pixels
_TILE = 512  # pixels a side


class Block(NamedTuple):
    """Neighbouring pieces of a mask, which probably share their style and their ground."""

    box: Box  # rows and columns, with the margin
    pixels: np.ndarray  # bool, within the box: its own pieces only
    size: float  # the height of its letters


def find_blocks(mask: np.ndarray, margin: int, margin_in_sizes: float = 0) -> Iterator[Block]:
    """Each piece of the boolean ``mask`` is in exactly one block."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return
    inked = mask[top : top + height, left : left + width]
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    starts, sides, areas = stats[1:, :2], stats[1:, 2:4], stats[1:, 4]
    # A long piece is several letters that touch, and a slanted rule has a large box but little ink.
    sizes = np.minimum.reduce([sides.max(axis=1), 1.5 * sides.min(axis=1) + 4, 3 * np.sqrt(areas)])
    for members in _neighbourhoods(starts, sides, sizes):
        size = max(float(np.average(sizes[members], weights=np.sqrt(areas[members]))), _SMALLEST_SIZE)
        for part in _cut(members, starts[members] + sides[members] / 2, _LONGEST_BLOCK * size):
            (x0, y0), (x1, y1) = (
                starts[part].min(axis=0).tolist(),
                (starts[part] + sides[part]).max(axis=0).tolist(),
            )
            tight = slice(top + y0, top + y1), slice(left + x0, left + x1)
            box = widened(tight, margin + round(margin_in_sizes * size), mask.shape)
            is_own = np.zeros(len(stats), bool)
            is_own[part + 1] = True
            yield Block(box, placed(is_own.take(numbers[y0:y1, x0:x1].astype(np.intp)), tight, box), size)


def tiles_of(mask: np.ndarray, margin: int) -> Iterator[tuple[Box, np.ndarray]]:
    """Boxes of a bounded size that cover a boolean mask with a margin, each with its share of the mask."""
    cuts = (np.linspace(0, side, math.ceil(side / _TILE) + 1).astype(int).tolist() for side in mask.shape)
    for rows, columns in product(*(list(map(slice, cut, cut[1:])) for cut in cuts)):
        left, top, width, height = cv2.boundingRect(mask[rows, columns].view(np.uint8))
        if width:
            top, left = top + rows.start, left + columns.start
            tight = slice(top, top + height), slice(left, left + width)
            box = widened(tight, margin, mask.shape)
            yield box, placed(mask[tight], tight, box)


def _neighbourhoods(starts: np.ndarray, sides: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """The indices of pieces whose widened boxes touch."""
    reaches = sizes[:, None] * _GAPS
    corners = (np.hstack([starts - reaches, starts + sides + reaches]) // _GRID).astype(int)
    canvas = np.zeros(corners[:, :1:-1].max(axis=0) + 1, np.uint8)
    for x0, y0, x1, y1 in corners.clip(0).tolist():
        canvas[y0 : y1 + 1, x0 : x1 + 1] = 1
    return _by_key(cv2.connectedComponents(canvas)[1][starts[:, 1] // _GRID, starts[:, 0] // _GRID])


def _cut(members: np.ndarray, centres: np.ndarray, longest: float) -> list[np.ndarray]:
    """``members`` by the equal cells, at most ``longest`` a side, that their centres lie in."""
    extent = np.ptp(centres, axis=0) + 1
    if extent.max() <= longest:
        return [members]
    counts = np.ceil(extent / longest)
    cells = (centres - centres.min(axis=0)) * counts // extent
    return [members[part] for part in _by_key(cells @ (1, counts[0]))]


def _by_key(keys: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
