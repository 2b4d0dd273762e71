"""What prediction needs of a runtime: arrays in, arrays out."""

from typing import NamedTuple

import numpy as np

PRECISIONS = ("auto", "bf16", "fp32")


class Logits(NamedTuple):
    """Text minus background, at the size of the picture."""

    strokes: np.ndarray
    area: np.ndarray
