"""Black on white, for OCR.

The model says where the text is, and the picture says where each stroke's edge lies. A pixel is ink when it
is far enough on the way from the paper round it to the ink near it, so shadows and fading do not matter.
"""

import cv2
import numpy as np

from ..images.morphology import dilate
from .blocks import tiles_of
from .interpolation import smooth_fill
from .letters import touching

_DOUBTFUL = -2.0  # log-odds above which a pixel may be a hairline or a dot
_REACH = 2  # pixels round such pixels in which ink is looked for
_INK_SEARCH = 15  # pixels a side in which the darkest pixel shows the ink's colour
_SOLID = 3  # pixels: this deep inside a stroke, the model's word stands
_LEAST_CONTRAST = 12  # levels
# Chosen by Tesseract's errors (tools/score_ocr.py). Half way, the usual threshold, breaks hairlines. A lower
# one alone closes the eye of an e, which unsharp masking opens again.
_THRESHOLD = 0.27
_MODELS_SAY = 0.1  # how far a sure model moves the threshold
_SHARPENING, _BLUR = 1.5, 1.0  # the amount, and sigma in pixels


def bilevel(rgb: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """bool, true on ink, whether the text is dark or light. ``logits`` are the log-odds of text."""
    maybe_text = logits > _DOUBTFUL
    near_text, ink = dilate(maybe_text, _REACH), np.zeros(logits.shape, bool)
    for box, own in tiles_of(near_text, 2 * _INK_SEARCH):
        found = _ink(rgb[box].astype(np.float32), logits[box], near_text[box])
        ink[box] |= own & touching(found & near_text[box], maybe_text[box])
    return ink


def _ink(rgb: np.ndarray, logits: np.ndarray, near_text: np.ndarray) -> np.ndarray:
    window, strokes = (_INK_SEARCH, _INK_SEARCH), logits > 0
    change = rgb - smooth_fill(rgb, near_text)
    # The strokes nearby show which way the ink differs from the paper: darker, lighter, or only in hue.
    direction = cv2.blur(cv2.copyTo(change, strokes.view(np.uint8)), (3 * _INK_SEARCH,) * 2)
    length = np.sqrt(3 * np.einsum("yxc,yxc->yx", direction, direction))
    depth = np.einsum("yxc,yxc->yx", change, direction) / length.clip(1e-3)
    deepest = cv2.blur(cv2.dilate(depth, np.ones(window, np.uint8)), window)
    depth += _SHARPENING * (depth - cv2.GaussianBlur(depth, (0, 0), _BLUR))
    threshold = _THRESHOLD - _MODELS_SAY * np.tanh(logits / 2)
    found = np.where(deepest > _LEAST_CONTRAST, depth > threshold * deepest, strokes)
    return found | ~dilate(~strokes, _SOLID)
