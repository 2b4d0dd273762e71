"""Running the network over a picture of any size, or only over the parts that need it."""

from itertools import product

import cv2
import numpy as np

from ..images.morphology import dilate
from .network import HINT_STRIDE, Logits, Run, View, Window, hint_shape

CELL = 16  # pixels; where to run is decided on a grid of these
TILE_CELLS = 64  # the longest side of a tile, which bounds the network's memory
OVERLAP_CELLS = 3  # context on each side of a tile


def cell_grid(shape: tuple[int, ...]) -> tuple[int, int]:
    return -(-shape[0] // CELL), -(-shape[1] // CELL)


def _spans(cells: int) -> list[tuple[slice, np.ndarray]]:
    """Each tile's cells along one axis, with their weights, which fall to zero towards its neighbours."""
    tiles, spans = -(-cells // TILE_CELLS), []
    for tile in range(tiles):
        start, stop = tile * cells // tiles, (tile + 1) * cells // tiles
        first, last = max(start - OVERLAP_CELLS, 0), min(stop + OVERLAP_CELLS, cells)
        index = np.arange(first, last)
        outside = np.maximum(start - index, index + 1 - stop)
        spans.append((slice(first, last), ((OVERLAP_CELLS - outside) / (OVERLAP_CELLS - 1)).clip(0, 1)))
    return spans


def _runs(flags: np.ndarray, first: int) -> list[slice]:
    edges = (first + np.flatnonzero(np.diff(flags, prepend=False, append=False))).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _boxes_round(flags: np.ndarray, rows: slice, columns: slice) -> list[Window]:
    """Tight boxes that do not overlap, found by cutting along empty rows and columns."""
    window = flags[rows, columns]
    pieces = list(product(_runs(window.max(axis=1), rows.start), _runs(window.max(axis=0), columns.start)))
    if pieces == [(rows, columns)]:
        return [(rows, columns)]
    return [box for piece in pieces for box in _boxes_round(flags, *piece)]


def _in_pixels(box: Window, tile: Window, cell: int) -> Window:
    rows, columns = (
        slice((whole.start + part.start) * cell, (whole.start + part.stop) * cell)
        for part, whole in zip(box, tile, strict=True)
    )
    return rows, columns


def _move_towards(old: np.ndarray, new: np.ndarray, weights: np.ndarray, cell: int) -> None:
    if weights.min() == 1:
        old[:] = new
        return
    weight = cv2.resize(weights, None, fx=cell, fy=cell)[: len(new), : new.shape[1]]
    cv2.blendLinear(new, old, weight, 1 - weight, dst=old)


def blend_in(
    run: Run, view: View, logits: Logits | None, trust: np.ndarray, wanted: np.ndarray | None = None
) -> Logits:
    """Move ``logits`` towards what the network says, in place. ``None`` stands for zeros.

    ``trust`` gives how far for each cell, from 0 to 1. Only boxes round the ``wanted`` cells are run, by
    default those with any trust. Weights change smoothly between cells and tiles, so no seam shows.
    """
    for (rows, row_fade), (columns, column_fade) in product(*map(_spans, trust.shape)):
        tile = rows, columns
        weights = (trust[tile] * row_fade[:, None] * column_fade).astype(np.float32)
        seen = dilate((weights > 0) & (True if wanted is None else wanted[tile]), 1)
        boxes = _boxes_round(seen, slice(0, seen.shape[0]), slice(0, seen.shape[1]))
        for box in boxes:
            seen[box] = True
        weights[dilate(~seen, 1)] = 0  # the rim of a box is only context
        for box in boxes:
            new = run(view.cropped(_in_pixels(box, tile, CELL)))
            logits = logits or Logits(
                np.zeros(view.shape, np.float32),
                np.zeros((*hint_shape(view.shape), new.hints.shape[2]), np.float32),
            )
            for old, values, cell in zip(logits, new, (CELL, CELL // HINT_STRIDE), strict=True):
                _move_towards(old[_in_pixels(box, tile, cell)], values, weights[box], cell)
    assert logits is not None
    return logits


def run_everywhere(run: Run, view: View) -> Logits:
    return blend_in(run, view, None, np.ones(cell_grid(view.shape)))
