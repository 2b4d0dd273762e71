"""The detector's target: filled, rotated word boxes, derived from a mask of strokes.

An array of boxes is (N, 5): the centre's x and y, the two sides, and the angle in degrees.
"""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from eaformer.labels.masks import IGNORE, TEXT

_REACH = 0.25  # of a letter's width, on each side: bridges gaps within words but not between them
_LEAST_FILL = 0.5  # below this share of its box, a group is a curve or a cluster, not a straight word
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2


def _boxes_round(outlines: Iterable[np.ndarray]) -> np.ndarray:
    return np.array([(*centre, *sides, angle) for centre, sides, angle in map(cv2.minAreaRect, outlines)])


def _fill(canvas: np.ndarray, boxes: np.ndarray, grow: np.ndarray | float = 0) -> np.ndarray:
    x, y, width, height, angle = boxes.T
    upright = np.outer(width + 2 * grow, _CORNERS.real) + 1j * np.outer(height + 2 * grow, _CORNERS.imag)
    corners = upright * np.exp(1j * np.radians(angle))[:, None] + (x + 1j * y)[:, None]
    for polygon in np.stack([corners.real, corners.imag], axis=-1).round().astype(np.int32):
        cv2.fillConvexPoly(canvas, polygon, (TEXT,))
    return canvas


def area_from_mask(mask: np.ndarray) -> np.ndarray:
    """(H, W) labels of 0, 1 for text and 255 for ignored -> the same, with 1 for whole words."""
    area = (mask == TEXT).view(np.uint8)
    outlines = cv2.findContours(area, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not outlines:
        return mask.copy()
    letters = _boxes_round(outlines)
    reach = _REACH * letters[:, 2:4].min(axis=1)
    groups = cv2.connectedComponents(_fill(area.copy(), letters, reach + 1))[1]
    word_of = np.unique([groups[o[0, 0, 1], o[0, 0, 0]] for o in outlines], return_inverse=True)[1]
    members = defaultdict(list)
    for word, outline in zip(word_of.tolist(), outlines, strict=True):
        members[word].append(outline)
    words = _boxes_round(np.concatenate(members[word]) for word in range(len(members)))

    longest = np.zeros(len(words))
    np.maximum.at(longest, word_of, letters[:, 2:4].max(axis=1))
    covered = np.bincount(word_of, ((1 + _REACH) * letters[:, 2] + 2) * (letters[:, 3] + 2))
    one_line = words[:, 2:4].min(axis=1) <= 2 * longest
    straight = one_line & (covered >= _LEAST_FILL * words[:, 2] * words[:, 3])
    _fill(area, words[straight])
    _fill(area, letters[~straight[word_of]], reach[~straight[word_of]])
    return area | (mask == IGNORE).view(np.uint8) * IGNORE
