"""What a logo has above or below its words, in their own paint: a picture, a frieze or a swoosh."""

import cv2
import numpy as np

from .chance import Chance
from .pictograms import Pictograms
from .typesetting import Block, rescale, stamp

_LARGEST = 220  # pixels; a higher emblem would push the words out of the scene


def with_emblem(rng: Chance, block: Block, pictograms: Pictograms, em: float) -> Block:
    height, width = block.ink.shape
    kind = rng.weighted({"picture": 5, "frieze": 2.5, "swoosh": 2.5})
    if kind == "picture":
        emblem = pictograms.mark(rng, min(max(em * rng.log_uniform(0.8, 4), 8), _LARGEST))
    elif kind == "frieze":
        emblem = _frieze(rng, pictograms, max(em * rng.uniform(0.2, 0.8), 4), width * rng.uniform(0.8, 1.6))
    else:
        emblem = _swoosh(rng, em, int(max(width * rng.uniform(0.6, 1.2), 2 * em)) + 8)
    added = len(emblem) + int(em * rng.uniform(0.05, 0.5)) + 1
    ink, ornaments = np.zeros((2, height + added, max(width, emblem.shape[1])), np.uint8)
    x, y = (ink.shape[1] - width) // 2, added * rng.happens(0.7 if kind == "picture" else 0.35)
    stamp(ink, block.ink, x, y)
    left = int((ink.shape[1] - emblem.shape[1]) * rng.choice((0.5, 0.5, rng.random())))
    stamp(ornaments, emblem, left, 0 if y else len(ink) - len(emblem))
    return Block(
        ink,
        [word.moved(x, y) for word in block.words],
        ornaments,
        letter_edges=[edge + x for edge in block.letter_edges],
        line_edges=[edge + y for edge in block.line_edges],
    )


def _frieze(rng: Chance, pictograms: Pictograms, side: float, length: float) -> np.ndarray:
    """One mark many times over, like stars, rivets or the windows of a train."""
    if rng.happens(0.5):
        mark = pictograms.mark(rng, side)
    else:
        shape = cv2.getStructuringElement(rng.choice((cv2.MORPH_RECT, cv2.MORPH_ELLIPSE)), (32, 32))
        mark = rescale(shape * 255, side / 32 * rng.uniform(0.5, 1.4), side / 32)
    pitch = int(mark.shape[1] * rng.uniform(1.2, 2.2)) + 1
    return np.tile(np.pad(mark, ((0, 0), (0, pitch - mark.shape[1]))), max(int(length / pitch), 5))


def _swoosh(rng: Chance, em: float, width: int) -> np.ndarray:
    """What one ellipse leaves of another: a curve that swells and tapers."""
    height = int(min(em * rng.uniform(0.4, 1.2), width / 3, _LARGEST)) + 4
    swell = max(height * rng.uniform(0.15, 0.5), 1.5)
    coverage = np.zeros((height, width), np.uint8)
    for x, y, value in ((0.5, 0, 255), (0.5 + rng.uniform(-0.06, 0.06), -swell, 0)):
        cv2.ellipse(coverage, ((x * width, y), (width - 2, 2 * height - 3), 0), (value,), -1, cv2.LINE_AA)
    return np.flipud(coverage).copy() if rng.happens(0.4) else coverage
