"""A word or line of text, located by a polygon."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Region:
    points: np.ndarray  # (corners, 2) float32, x then y, in pixels
    text: str = ""
    ignored: bool = False  # illegible or hard: counts neither as text nor as background
