"""Running the network over a picture of any size, or only over the parts that need it."""

from collections.abc import Callable, Sequence
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor

from ..images.morphology import dilate
from .backend import Logits
from .heap import release_freed_memory

CELL = 16  # pixels; where to run is decided on a grid of these
_TILE = 1024  # pixels that the network sees, without the overlap
_SHEET_STEP = 64  # pixels
_OVERLAP = 3  # cells on each side of a tile
_TILES_BETWEEN_RELEASES = 3  # more often costs time, less often memory

Run = Callable[[np.ndarray], Logits]


def cell_grid(shape: tuple[int, ...]) -> tuple[int, int]:
    return -(-shape[0] // CELL), -(-shape[1] // CELL)


# The next two are in the Python that torch.jit.script takes, so that an ONNX graph tiles in the same way.
def count_tiles(cells: int, longest: int = _TILE // CELL) -> int:
    return (cells + longest - 1) // longest


def tile_span(tile: int, cells: int, overlap: int = _OVERLAP) -> tuple[int, int, Tensor]:
    """Where a tile starts and stops, and each cell's weight, which falls to zero towards its neighbours."""
    tiles = count_tiles(cells)
    start, stop = tile * cells // tiles, (tile + 1) * cells // tiles
    first, last = max(start - overlap, 0), min(stop + overlap, cells)
    index = torch.arange(first, last).float()
    outside = torch.maximum(start - index, index + 1 - stop)
    return first, last, ((overlap - outside) / (overlap - 1)).clamp(0, 1)


def _spans(cells: int) -> list[tuple[slice, np.ndarray]]:
    spans = (tile_span(tile, cells) for tile in range(count_tiles(cells)))
    return [(slice(first, last), weights.numpy()) for first, last, weights in spans]


def _runs(flags: np.ndarray, first: int) -> list[slice]:
    edges = (first + np.flatnonzero(np.diff(flags, prepend=False, append=False))).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _boxes_round(flags: np.ndarray, rows: slice, columns: slice) -> list[tuple[slice, slice]]:
    """Tight boxes that do not overlap, found by cutting along empty rows and columns."""
    window = flags[rows, columns]
    pieces = list(product(_runs(window.max(axis=1), rows.start), _runs(window.max(axis=0), columns.start)))
    if pieces == [(rows, columns)]:
        return pieces
    return [box for piece in pieces for box in _boxes_round(flags, *piece)]


def _in_pixels(cells: slice, first_cell: int, limit: int) -> slice:
    return slice((first_cell + cells.start) * CELL, min((first_cell + cells.stop) * CELL, limit))


def _shelves(boxes: list[tuple[int, int]], width: int) -> tuple[list[tuple[slice, slice]], tuple[int, int]]:
    """Places for boxes of these heights and widths, in rows from the tallest down, and the size of it all."""
    places: dict[int, tuple[slice, slice]] = {}
    top = left = bottom = right = 0
    for index in sorted(range(len(boxes)), key=lambda index: -boxes[index][0]):
        rows, columns = boxes[index]
        if left + columns > width:
            top, left = bottom, 0
        places[index] = slice(top, top + rows), slice(left, left + columns)
        left += columns
        bottom, right = max(bottom, top + rows), max(right, left)
    return [places[index] for index in range(len(boxes))], (bottom, right)


def _run_together(run: Run, crops: list[np.ndarray]) -> list[Logits]:
    """Each call has a fixed cost, so small crops share one sheet."""
    boxes = [(crop.shape[0], crop.shape[1]) for crop in crops]
    widest = max(columns for _, columns in boxes)
    layouts = (_shelves(boxes, widest * halves // 2) for halves in (2, 3, 4))
    places, shape = min(layouts, key=lambda layout: layout[1][0] * layout[1][1])
    if len(crops) > 1:  # torch builds its kernels anew for each size
        shape = -(-shape[0] // _SHEET_STEP) * _SHEET_STEP, -(-shape[1] // _SHEET_STEP) * _SHEET_STEP
    sheet = np.zeros((*shape, crops[0].shape[2]), np.uint8)
    sheet[..., :3] = 128
    for crop, place in zip(crops, places, strict=True):
        sheet[place] = crop
    strokes, area = run(sheet)
    return [Logits(strokes[place], area[place]) for place in places]


def blend_in(
    run: Run,
    picture: np.ndarray,
    logits: Sequence[np.ndarray],
    trust: np.ndarray,
    wanted: np.ndarray | None = None,
) -> None:
    """Move ``logits``, of the strokes and optionally the area, towards what the network says, in place.

    ``trust`` gives how far for each cell, from 0 to 1. Only boxes round the ``wanted`` cells are run, by
    default those with any trust. Weights change smoothly between cells and tiles, so no seam shows.
    """
    height, width = picture.shape[:2]
    tiles = product(*map(_spans, trust.shape))
    for number, ((rows, row_fade), (columns, column_fade)) in enumerate(tiles, start=1):
        if number % _TILES_BETWEEN_RELEASES == 0:
            release_freed_memory()
        weights = (trust[rows, columns] * row_fade[:, None] * column_fade).astype(np.float32)
        needed = (weights > 0) & (True if wanted is None else wanted[rows, columns])
        seen = dilate(needed, 1)
        parts = _boxes_round(seen, slice(0, seen.shape[0]), slice(0, seen.shape[1]))
        windows = [(_in_pixels(y, rows.start, height), _in_pixels(x, columns.start, width)) for y, x in parts]
        if not parts:
            continue
        for part in parts:
            seen[part] = True
        weights[dilate(~seen, 1)] = 0  # the rim of a box is only context
        results = _run_together(run, [picture[window] for window in windows])
        for part, window, result in zip(parts, windows, results, strict=True):
            weight = cv2.resize(weights[part], None, fx=CELL, fy=CELL)
            for old, new in zip(logits, result, strict=False):
                old[window] += weight[: new.shape[0], : new.shape[1]] * (new - old[window])
