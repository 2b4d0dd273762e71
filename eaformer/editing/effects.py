"""Finding all that letters changed in a picture."""

import math

import numpy as np

from ..images.morphology import dilate_round
from .letters import find_pieces

_LEAST_GROWTH = 2  # pixels: the soft rim of any letter, and JPEG's ringing
_GROWTH = 0.35  # stroke widths more, for outlines and shadows
_MOST_GROWTH = 24


def find_effects(pixels: np.ndarray, mask: np.ndarray, hint: np.ndarray | None = None) -> np.ndarray:
    """uint8, 255 on ``mask`` and on what its letters changed round them."""
    border = _MOST_GROWTH
    wider = np.zeros((mask.shape[0] + 2 * border, mask.shape[1] + 2 * border), bool)
    for piece in find_pieces((mask > 0).view(np.uint8)):
        reach = min(math.floor(_LEAST_GROWTH + _GROWTH * piece.stroke_width), _MOST_GROWTH)
        rows, columns = (slice(s.start + border - reach, s.stop + border + reach) for s in piece.box)
        wider[rows, columns] |= dilate_round(np.pad(piece.pixels, reach), reach)
    found = wider[border:-border, border:-border]
    if hint is not None:
        found |= (hint > 0) & dilate_round(mask > 0, _MOST_GROWTH)
    return found.view(np.uint8) * 255
