"""Crops of training pictures, at the scales at which prediction shows pictures to the network."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from eaformer.images.pictures import read_picture
from eaformer.images.resizing import rescaled

CALIBRATION_CROPS = 64
_SIDE = 320  # pixels


def calibration_crops(pictures: Sequence[Path]) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    order = random.permutation(len(pictures))[:CALIBRATION_CROPS]
    for index in order:
        whole = read_picture(pictures[index])
        for _ in range(CALIBRATION_CROPS // len(order)):
            least_scale = min(_SIDE / min(whole.shape[:2]), 1)
            rgb = rescaled(whole, math.exp(random.uniform(math.log(least_scale), 0)))
            top, left = (random.integers(max(side - _SIDE, 0) + 1) for side in rgb.shape[:2])
            yield rgb[top : top + _SIDE, left : left + _SIDE]
