"""One pass of a model over a picture of any shape, on either backend."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..images.resizing import rescaled
from .backend import Backend

STRIDE = 32  # the network takes multiples of this
HINT_STRIDE = 2
AREA, EFFECTS, CORES = range(3)  # the channels of the hints; only some models give more than the area
CANNY_THRESHOLDS = 100, 200  # the paper's
DETECTOR_ODDS = 4.0  # the log-odds that stand for inside a separate detector's words, and negated for outside

Window = tuple[slice, slice]


class View(NamedTuple):
    """A picture at some scale, or a part of it."""

    rgb: np.ndarray
    words: np.ndarray | None = None  # uint8, 255 where a separate detector saw words

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rgb.shape[:2]

    def rescaled(self, scale: float) -> "View":
        return View(rescaled(self.rgb, scale), None if self.words is None else rescaled(self.words, scale))

    def cropped(self, window: Window) -> "View":
        return View(self.rgb[window], None if self.words is None else self.words[window])


class Logits(NamedTuple):
    """Log-odds, as float32."""

    strokes: np.ndarray  # (H, W)
    hints: np.ndarray  # (H / 2, W / 2, channels), rounded up


Run = Callable[[View], Logits]


def hint_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    return -(-shape[0] // HINT_STRIDE), -(-shape[1] // HINT_STRIDE)


def canny_thresholds(description: dict[str, Any]) -> tuple[float, float] | None:
    """``None`` for a model that finds its edges in another way, or uses none."""
    neck = description.get("neck")
    low, high = CANNY_THRESHOLDS
    operator = {"type": "CannyEdges", "low": low, "high": high, **((neck or {}).get("edge_operator") or {})}
    return (operator["low"], operator["high"]) if neck and operator["type"] == "CannyEdges" else None


def network_inputs(view: View, canny: tuple[float, float] | None) -> tuple[np.ndarray, np.ndarray]:
    """The padded picture, and its edges. Without Canny, the second marks where edges may be."""
    if canny:  # in BGR as in training, since the order of the channels settles ties between their gradients
        edges = (cv2.Canny(cv2.cvtColor(view.rgb, cv2.COLOR_RGB2BGR), *canny) > 0).view(np.uint8)
    else:
        edges = np.ones(view.shape, np.uint8)
    if view.words is not None:
        edges &= view.words > 127
    below, right = (-side % STRIDE for side in view.shape)
    return (
        cv2.copyMakeBorder(view.rgb, 0, below, 0, right, cv2.BORDER_REPLICATE),
        cv2.copyMakeBorder(edges, 0, below, 0, right, cv2.BORDER_CONSTANT),
    )


def run_network(backend: Backend, canny: tuple[float, float] | None, view: View) -> Logits:
    strokes, hints = backend.strokes(*network_inputs(view, canny))
    (height, width), (rows, columns) = view.shape, hint_shape(view.shape)
    hints = hints[:rows, :columns]
    if view.words is not None:
        hints[..., AREA] = (
            view.words[::HINT_STRIDE, ::HINT_STRIDE] * np.float32(2 * DETECTOR_ODDS / 255) - DETECTOR_ODDS
        )
    return Logits(strokes[:height, :width], hints)
