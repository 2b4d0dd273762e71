"""Giving a smooth fill the grain of its surroundings, without which it shows the letters' shapes."""

import cv2
import numpy as np

from ..images.morphology import dilate
from .ground import level_of, median, mostly_one_colour, sample

_WINDOW = 7  # pixels a side of the mean that grain is measured from
_RIM = 2  # pixels round the hole that may hold a trace of the letters
_FAINTEST = 2  # levels: the median grain below which a ground counts as smooth
_LIMIT = 3  # times the median grain: anything stronger is an edge, which must not be copied
_STRENGTH = 0.7  # copied grain is never the true grain, so less of it is nearer the truth
_FIRST_SHIFT = 9  # pixels


def add_grain(pixels: np.ndarray, unknown: np.ndarray, hole: np.ndarray) -> None:
    """Adds to the filled ``hole`` the fine detail in brightness of nearby pixels that are not ``unknown``."""
    colours, level = min(pixels.shape[2], 3), level_of(pixels)
    grey = cv2.transform(pixels, (np.arange(pixels.shape[2]) < colours)[None] / colours)
    grey = grey if level == 1 else cv2.convertScaleAbs(grey, alpha=1 / level)
    if mostly_one_colour(np.atleast_3d(grey)[sample(dilate(hole, 1) & ~unknown)]):
        return  # such as a tight balloon, whatever lies beyond its line
    grain = cv2.subtract(grey, cv2.blur(grey, (_WINDOW, _WINDOW)), dtype=cv2.CV_16S).reshape(hole.shape)
    missing = dilate(unknown, _RIM)
    nearby = grain[sample(dilate(hole, _WINDOW) & ~missing)]
    if not len(nearby) or (typical := int(median(np.abs(nearby)))) < _FAINTEST:
        return
    grain[missing] = 0
    shift = _FIRST_SHIFT
    while shift < max(hole.shape) and (missing & hole).any():
        for turned_grain, turned_missing in ((grain, missing), (grain.T, missing.T)):
            for to, source in ((np.s_[shift:], np.s_[:-shift]), (np.s_[:-shift], np.s_[shift:])):
                taken = turned_missing[to] & ~turned_missing[source]
                np.copyto(turned_grain[to], turned_grain[source], where=taken)
                turned_missing[to] &= ~taken
        shift = 2 * shift + 1
    added = np.rint(grain[hole].clip(-_LIMIT * typical, _LIMIT * typical) * np.float32(_STRENGTH * level))
    for channel in range(colours):
        plane = pixels[..., channel]
        plane[hole] = (plane[hole] + added).clip(0, 255 * level)
