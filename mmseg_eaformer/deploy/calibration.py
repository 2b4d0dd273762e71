"""Crops of training pictures, at the scales at which prediction shows pictures to the network."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from eaformer.errors import InputError
from eaformer.images.pictures import find_pictures, read_picture
from eaformer.images.resizing import rescaled

CALIBRATION_CROPS = 128
_SIDE = 320  # pixels


def calibration_crops(folders: Sequence[Path]) -> Iterator[np.ndarray]:
    """Each folder gives as many, so that a small set of faint pages counts beside a large one of photos."""
    random = np.random.default_rng(0)
    for folder in folders:
        if not (pictures := find_pictures(folder)):
            raise InputError(f"{folder} holds no pictures to calibrate on.")
        for index in np.resize(
            random.permutation(len(pictures)), math.ceil(CALIBRATION_CROPS / len(folders))
        ):
            whole = read_picture(pictures[index])
            least_scale = min(_SIDE / min(whole.shape[:2]), 1)
            rgb = rescaled(whole, math.exp(random.uniform(math.log(least_scale), 0)))
            top, left = (random.integers(max(side - _SIDE, 0) + 1) for side in rgb.shape[:2])
            yield rgb[top : top + _SIDE, left : left + _SIDE]
