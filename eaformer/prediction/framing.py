"""Flat ground round a picture. Letters are known by their ground, of which a tight crop has none."""

import cv2
import numpy as np

from .network import AREA, HINT_STRIDE, STRIDE, Logits, Run, View, hint_shape
from .tiling import run_everywhere

_TWO_TONED = 0.8  # the share of the variance between ink and ground, above which a picture is just lettering
_LEAST_BORDER_SHARE = 0.15  # a tone with less of the border is not the ground


def _likely_grounds(rgb: np.ndarray) -> list[list[float]]:
    """The border's colour, or both of its colours: round bold capitals, most of the border is ink."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    is_light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1].view(bool)
    border, on_border = (np.concatenate([a[0], a[-1], a[:, 0], a[:, -1]]) for a in (rgb, is_light))
    parts = [border]
    if _LEAST_BORDER_SHARE < on_border.mean() < 1 - _LEAST_BORDER_SHARE:
        within_tones = sum(grey[tone].var() * tone.mean() for tone in (is_light, ~is_light))
        if within_tones < (1 - _TWO_TONED) * grey.var():
            parts = [border[on_border], border[~on_border]]
    return [np.median(part, axis=0).tolist() for part in parts]


def _run_on(ground: list[float], run: Run, view: View, margin: int) -> Logits:
    top, bottom, left, right = (
        width for side in view.shape for width in (margin, margin + -(side + 2 * margin) % STRIDE)
    )

    def framed(layer: np.ndarray, colour: list[float]) -> np.ndarray:
        return cv2.copyMakeBorder(layer, top, bottom, left, right, cv2.BORDER_CONSTANT, value=colour)

    words = None if view.words is None else framed(view.words, [0])
    strokes, hints = run_everywhere(run, View(framed(view.rgb, ground), words))
    (height, width), (rows, columns), offset = view.shape, hint_shape(view.shape), margin // HINT_STRIDE
    return Logits(
        strokes[margin:, margin:][:height, :width].copy(), hints[offset:, offset:][:rows, :columns].copy()
    )


def _plausibility(logits: Logits) -> float:
    """On the wrong ground, the paper looks like a word too, but one that is nearly all ink."""
    return float(logits.hints[..., AREA].clip(0).mean() * (logits.strokes <= 0).mean())


def run_framed(run: Run, view: View, margin: int) -> Logits:
    return max(
        (_run_on(ground, run, view, margin) for ground in _likely_grounds(view.rgb)), key=_plausibility
    )
