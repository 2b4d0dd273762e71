"""Choosing scales, from coarse to fine, so that users need not.

The network is at its best on strokes a few pixels wide. Each finer pass takes over where the strokes so far
are thin, and leaves alone those that are already thick, whose insides it would see as plain ground.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..images.resizing import rescaled, resized
from .tiling import CELL, Run, blend_in, cell_grid

_LARGEST_LETTER = 224  # pixels; the coarsest pass shrinks the picture's short side to this or less
_SMALL_PICTURE = 512  # up to this side, the whole picture is run at full size
_WORTH_A_LOOK = -1  # log-odds of the area; below 0, since a coarse pass is unsure of the smallest words


class _Pass(NamedTuple):
    """The trust in a pass, by the width of the strokes so far, in pixels of the pass before."""

    widths: tuple[float, ...]
    trusts: tuple[float, ...]
    thin: float | None = None  # run only round text whose strokes are thinner than this


_WHOLE = _Pass((1.5, 3, 7, 11, 20), (1, 0.8, 0.45, 0.25, 0))
# Strokes that only this pass sees, at a width of 0 so far, are more often texture.
_FULL_SIZE = _Pass((0, 1.5, 2.5, 6, 12), (0.6, 0.75, 0.6, 0.3, 0), thin=3)


def _cell_counts(flags: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How many ``flags`` are set in each cell of a picture of ``shape``, which they cover more coarsely."""
    sums = cv2.integral(flags.view(np.uint8))
    rows, columns = (
        np.minimum(np.arange(cells + 1) * CELL * own // side, own)
        for cells, own, side in zip(cell_grid(shape), flags.shape, shape, strict=False)
    )
    return np.diff(np.diff(sums[np.ix_(rows, columns)], axis=0), axis=1).astype(np.float32)


def _stroke_widths(strokes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Around each cell, twice the ink over the length of its outline. It is 0 where there is no ink."""
    outline = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    ink, length = (cv2.blur(_cell_counts(flags, shape), (5, 5)) for flags in (strokes, outline))
    return 2 * ink / np.maximum(length, 1e-3)


def _first_pass(run: Run, picture: np.ndarray, maps: int) -> list[np.ndarray]:
    logits = list(np.zeros((maps, *picture.shape[:2]), np.float32))
    blend_in(run, picture, logits, np.ones(cell_grid(picture.shape)))
    return logits


def at_one_scale(run: Run, picture: np.ndarray, scale: float) -> np.ndarray:
    """The strokes' logits, at the scaled size."""
    return _first_pass(run, rescaled(picture, scale), maps=1)[0]


def at_every_scale(run: Run, picture: np.ndarray) -> np.ndarray:
    """The strokes' logits."""
    is_small = max(picture.shape) <= _SMALL_PICTURE
    whole = [picture if is_small else rescaled(picture, 1 / 2)]
    while min(whole[-1].shape[:2]) > _LARGEST_LETTER:
        whole.append(rescaled(whole[-1], 1 / 3))
    passes = [(level, _WHOLE) for level in reversed(whole[:-1])] + (
        [] if is_small else [(picture, _FULL_SIZE)]
    )

    logits = _first_pass(run, whole[-1], maps=2)
    for level, step in passes:
        widths = _stroke_widths(logits[0] > 0, level.shape)
        wanted = (
            None
            if step.thin is None
            else (widths < step.thin) & (_cell_counts(logits[1] > _WORTH_A_LOOK, level.shape) > 0)
        )
        kept = logits[:1] if level is picture else logits  # the area only guides later passes
        logits = [resized(values, level.shape) for values in kept]
        blend_in(run, level, logits, np.interp(widths, step.widths, step.trusts), wanted)
    return logits[0]
