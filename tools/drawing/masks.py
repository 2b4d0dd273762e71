"""The exact mask of a page that was drawn with and without its text."""

from dataclasses import dataclass

import cv2
import numpy as np

from eaformer.images.morphology import dilate

VISIBLE = 16  # grey levels by which text must differ from what lies beneath it
MOST_UNEXPLAINED = 0.01  # of the text's pixels


@dataclass(frozen=True, eq=False)
class Drawings:
    """One view, as RGB arrays.

    The difference of ``picture`` and ``clean`` cannot tell a pale letter's core from a dark letter's rim. The
    difference of white and black text can: on any background, it is the share of each pixel that is covered.
    """

    picture: np.ndarray
    clean: np.ndarray  # without text
    black: np.ndarray  # with all text black
    white: np.ndarray


def exact_mask(drawings: Drawings) -> np.ndarray | None:
    """The pixels that letters cover by half or more, or None if that is not what the picture shows.

    That happens where text has its background's colour, or cannot be recoloured, as emoji cannot.
    """
    coverage = cv2.cvtColor(cv2.subtract(drawings.white, drawings.black), cv2.COLOR_RGB2GRAY)
    mask = coverage > 127
    changed = np.maximum.reduce(cv2.split(cv2.absdiff(drawings.picture, drawings.clean))) >= VISIBLE
    # Letters so thin that they cover half of no pixel are unexplained too.
    unexplained = (mask & ~changed) | (changed & ~dilate(mask, 3))
    return mask if unexplained.sum() <= MOST_UNEXPLAINED * mask.sum() else None
