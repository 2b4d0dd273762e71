"""Sharing a mask's strokes between the cores of words."""

import math

import cv2
import numpy as np

from ..images.morphology import distance_to
from .letters import Box, find_pieces, placed, widened

# A core is half as thick as its word is high, so the word ends half a core's thickness away from it.
_REACH = 1.0  # thicknesses of the core, which leaves room for accents and punctuation
_SPANNING = 0.15  # a piece is cut where a second core holds this share of what the piece has in cores


def _nearest_cores(cores: np.ndarray) -> np.ndarray:
    """The number of each pixel's nearest core, or 0 out of reach. A large word reaches further."""
    nearest, least = np.zeros(cores.shape, np.int32), np.full(cores.shape, _REACH, np.float32)
    for number, core in enumerate(find_pieces(cores.view(np.uint8)), start=1):
        thickness = 2 * distance_to(~np.pad(core.pixels, 1)).max()
        box = widened(core.box, math.ceil(_REACH * thickness), cores.shape)
        distance = distance_to(placed(core.pixels, core.box, box)) / thickness
        nearer = distance < least[box]
        nearest[box][nearer], least[box][nearer] = number, distance[nearer]
    return nearest


def strokes_of_cores(mask: np.ndarray, cores: np.ndarray) -> list[tuple[Box, np.ndarray]]:
    """For each connected part of the boolean ``cores`` that has strokes, their box and their pixels in it."""
    nearest = _nearest_cores(cores)
    shares: dict[int, list[np.ndarray]] = {}
    for piece in find_pieces(mask):
        rows, columns = np.nonzero(piece.pixels)
        points = np.stack([columns + piece.box[1].start, rows + piece.box[0].start], 1).astype(np.int32)
        owners = nearest[piece.box][piece.pixels]
        if np.mean(owners > 0) < 0.5:
            continue
        # A descender may be nearer to the next line, so only the cores that a piece enters can divide it.
        entered = owners[cores[piece.box][piece.pixels]]
        numbers, counts = np.unique(entered if len(entered) else owners[owners > 0], return_counts=True)
        main = numbers[counts.argmax()]
        others = numbers[counts >= _SPANNING * counts.sum()] if len(entered) else []
        owners = np.where(np.isin(owners, others), owners, main)
        for number in np.unique(owners).tolist():
            shares.setdefault(number, []).append(points[owners == number])
    return [_in_box(np.concatenate(parts)) for parts in shares.values()]


def _in_box(points: np.ndarray) -> tuple[Box, np.ndarray]:
    left, top, width, height = cv2.boundingRect(points)
    pixels = np.zeros((height, width), bool)
    pixels[points[:, 1] - top, points[:, 0] - left] = True
    return (slice(top, top + height), slice(left, left + width)), pixels
