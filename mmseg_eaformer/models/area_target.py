"""The detector's target: filled, rotated word boxes, derived from a mask of strokes."""

from collections import defaultdict

import cv2
import numpy as np

from ..io.masks import IGNORE, TEXT

_REACH = 0.25  # of a letter's width, on each side: bridges gaps within words but not between them
_LEAST_FILL = 0.5  # below this share of its box, a group is a curve or a cluster, not a straight word


def _fill_box(canvas: np.ndarray, box: tuple, grow: float) -> None:
    centre, (width, height), angle = box
    corners = cv2.boxPoints((centre, (width + 2 * grow, height + 2 * grow), angle))
    cv2.fillConvexPoly(canvas, corners.round().astype(np.int32), 1)


def area_from_mask(mask: np.ndarray) -> np.ndarray:
    """(H, W) labels of 0, 1 for text and 255 for ignored -> the same, with 1 for whole words."""
    strokes = (mask == TEXT).view(np.uint8)
    letters = cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [cv2.minAreaRect(letter) for letter in letters]
    reach = strokes.copy()
    for box in boxes:
        _fill_box(reach, box, 1 + _REACH * min(box[1]))

    groups = cv2.connectedComponents(reach)[1]
    words = defaultdict(list)
    for index, letter in enumerate(letters):
        x, y = letter[0, 0]
        words[groups[y, x]].append(index)

    area = strokes.copy()
    for members in words.values():
        word = cv2.minAreaRect(np.concatenate([letters[index] for index in members]))
        covered = sum(((1 + _REACH) * boxes[i][1][0] + 2) * (boxes[i][1][1] + 2) for i in members)
        one_line = min(word[1]) <= 2 * max(max(boxes[i][1]) for i in members)
        if one_line and covered >= _LEAST_FILL * word[1][0] * word[1][1]:
            _fill_box(area, word, 0)
        else:
            for index in members:
                _fill_box(area, boxes[index], _REACH * min(boxes[index][1]))
    return area | (mask == IGNORE).view(np.uint8) * IGNORE
