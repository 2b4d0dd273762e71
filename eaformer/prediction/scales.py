"""Choosing scales, from coarse to fine, so that users need not.

The network is at its best on strokes a few pixels wide. Each finer pass takes over where the strokes so far
are thin, and leaves alone those that are already thick, whose insides it would see as plain ground.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..images.resizing import resized
from .framing import run_framed
from .network import AREA, Logits, Run, View, hint_shape
from .tiling import CELL, blend_in, cell_grid, run_everywhere

_PYRAMID_STEP = 3  # the network copes with letters over a wider range of sizes than this
_LARGEST_LETTER = 224  # pixels; the coarsest level's short side is this or less
_SMALL_PICTURE = 512  # pixels; up to this side, the whole picture is run at full size
_LEAST_ENLARGED = 96  # pixels a side; less is a cropped word, which needs its margin more
_MOST_ENLARGED = 270_000  # pixels; a larger picture seldom has words that small, and the pass would be slow
_WIDTH_WINDOW = 5  # cells over which the width of strokes is averaged


@dataclass(frozen=True)
class Pass:
    """How far a finer pass replaces the result so far, and where it runs.

    Widths are those of the strokes so far, in pixels of the level that found them, with 0 for none.

    Args:
        widths, trusts: The points of a curve from width to the pass's weight.
        thinner_than: Run only where strokes are thinner than this,
        least_area: and where the log-odds of a word are above this,
        least_opinion: or those of the model's judge above this.
    """

    widths: Sequence[float]
    trusts: Sequence[float]
    thinner_than: float = np.inf
    least_area: float = -np.inf
    least_opinion: float = np.inf


@dataclass(frozen=True)
class Passes:
    """A model's ``test_cfg.passes`` overrides these defaults, which suit the weights of format 1."""

    pyramid: Pass = Pass(widths=(1.5, 3, 7, 11, 20), trusts=(1, 0.8, 0.45, 0.25, 0))
    # Strokes that only this pass sees are more often texture. A coarse pass is unsure of the smallest words.
    full_size: Pass = Pass((0, 1.5, 2.5, 6, 12), (0.6, 0.75, 0.6, 0.3, 0), thinner_than=3, least_area=-1)
    enlarged: Pass | None = None  # at twice the size, for the smallest words of a small picture
    margin: int = 0  # pixels of flat ground round the coarsest level, for words that touch the border

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Passes":
        passes: dict[str, Any] = {name: Pass(**own) for name, own in config.items() if name != "margin"}
        return cls(**passes, margin=int(config.get("margin", 0)))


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
    ink, length = (cv2.blur(_cell_counts(flags, shape), (_WIDTH_WINDOW,) * 2) for flags in (strokes, outline))
    return 2 * ink / np.maximum(length, 1e-3)


def _fitted(logits: Logits, shape: tuple[int, ...]) -> Logits:
    return Logits(resized(logits.strokes, shape), np.atleast_3d(resized(logits.hints, hint_shape(shape))))


def at_one_scale(run: Run, view: View, scale: float) -> Logits:
    return _fitted(run_everywhere(run, view.rescaled(scale)), view.shape)


def _refine(run: Run, level: View, logits: Logits, opinion: np.ndarray | None, step: Pass) -> Logits:
    widths = _stroke_widths(logits.strokes > 0, level.shape)
    wanted = widths < step.thinner_than
    if step.least_area > -np.inf:
        likely = _cell_counts(logits.hints[..., AREA] > step.least_area, level.shape) > 0
        if opinion is not None:
            likely |= _cell_counts(opinion > step.least_opinion, level.shape) > 0
        wanted &= likely
    trust = np.interp(widths, step.widths, step.trusts)
    return blend_in(run, level, _fitted(logits, level.shape), trust, wanted)


def at_every_scale(run: Run, view: View, passes: Passes, opinion: np.ndarray | None = None) -> Logits:
    """``opinion`` is a judge's log-odds of text, at any size."""
    is_small = max(view.shape) <= _SMALL_PICTURE
    pyramid = [view if is_small else view.rescaled(1 / 2)]
    while min(pyramid[-1].shape) > _LARGEST_LETTER:
        pyramid.append(pyramid[-1].rescaled(1 / _PYRAMID_STEP))
    coarsest = pyramid.pop()
    logits = run_framed(run, coarsest, passes.margin) if passes.margin else run_everywhere(run, coarsest)
    for level in reversed(pyramid):
        logits = _refine(run, level, logits, opinion, passes.pyramid)
    if not is_small:
        logits = _refine(run, view, logits, opinion, passes.full_size)
    if passes.enlarged and min(view.shape) >= _LEAST_ENLARGED and math.prod(view.shape) <= _MOST_ENLARGED:
        logits = _refine(partial(at_one_scale, run, scale=2), view, logits, opinion, passes.enlarged)
    return logits
