"""Lettering made of segments or lamps, with the unlit ones showing faintly."""

import cv2
import numpy as np

from .canvas import at_least
from .chance import Chance
from .typesetting import Block, Word, stamp

# The usual names: a is the top segment, b to f follow clockwise, and g is the middle one.
_LIT = {
    **{"0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg", "6": "acdefg"},
    **{"7": "abc", "8": "abcdefg", "9": "abcdfg", "-": "g", "E": "adefg", "C": "adef", "P": "abefg"},
}
# Each segment's two ends, as shares of a digit's width and height.
_ENDS = {
    **{"a": (0, 0, 1, 0), "b": (1, 0, 1, 0.5), "c": (1, 0.5, 1, 1), "d": (0, 1, 1, 1)},
    **{"e": (0, 0.5, 0, 1), "f": (0, 0, 0, 0.5), "g": (0, 0.5, 1, 0.5)},
}
_READINGS = ("##:##", "#:##", "##.#", "###", "####", "#.###", "-##C", "##:##:##", "##", "E##", "P#", "###.##")
_SHIFT = 4  # OpenCV takes points in sixteenths of a pixel


def seven_segments(rng: Chance, em: float) -> Block:
    """A clock's or meter's reading, ``em`` pixels high."""
    text = "".join(str(rng.randrange(10)) if c == "#" else c for c in rng.choice(_READINGS))
    size, half = np.array([em * rng.uniform(0.42, 0.58), em]), max(1.0, em * rng.uniform(0.04, 0.09))
    gap, margin = em * rng.uniform(0.005, 0.03), int(em * rng.uniform(0.3, 0.7)) + 2
    pitch = size[0] + 2 * half + em * rng.uniform(0.1, 0.25)
    ink, unlit = np.zeros((2, int(em) + 2 * margin, int(pitch * len(text)) + 2 * margin), np.uint8)
    x = float(margin)
    for character in text:
        if character in _LIT:
            for name, ends in _ENDS.items():
                start, end = np.reshape(ends, (2, 2)) * size + (x, margin)
                _draw_segment(ink if name in _LIT[character] else unlit, start, end, half, gap)
            x += pitch
        else:
            for level in (0.3, 0.7) if character == ":" else (1,):
                cv2.circle(ink, (int(x), int(margin + level * em)), round(half), (255,), -1, cv2.LINE_AA)
            x += pitch - size[0]
    ink, unlit = (
        np.ascontiguousarray(layer[:, : int(x - pitch + size[0]) + margin]) for layer in (ink, unlit)
    )
    left, top, width, height = cv2.boundingRect(ink)
    word = Word(text, left, top, left + width, top + height)
    return Block(ink, [word], panel=np.full_like(ink, 255), unlit=unlit)


def _draw_segment(layer: np.ndarray, start: np.ndarray, end: np.ndarray, half: float, gap: float) -> None:
    along = (end - start) / np.linalg.norm(end - start)
    start, end, point, side = start + along * gap, end - along * gap, along * half, along[::-1] * half
    corners = [start, start + point + side, end - point + side, end, end - point - side, start + point - side]
    cv2.fillConvexPoly(layer, (np.array(corners) * 2**_SHIFT).astype(np.int32), (255,), cv2.LINE_AA, _SHIFT)


def dot_matrix(rng: Chance, tiny: Block, pitch: int) -> Block:
    """A board with one lamp for each pixel of ``tiny``. The gaps within a stroke stay in the mask."""
    margin = rng.randint(1, 4)
    cells = np.zeros([side + 2 * margin for side in tiny.ink.shape], np.uint8)
    stamp(cells, at_least(tiny.ink, 100), margin, margin)
    ink = cells.repeat(pitch, axis=0).repeat(pitch, axis=1)
    lamps = lamp_grid(ink.shape, pitch, between=rng.uniform(-60, 90))
    words = [word.moved(margin, margin).scaled(pitch, pitch) for word in tiny.words]
    return Block(ink, words, panel=np.full_like(ink, 255), lamps=lamps, unlit=lamps)


def lamp_grid(shape: tuple[int, ...], pitch: int, between: float = 100) -> np.ndarray:
    """Round lamps, which fade to the level ``between`` where they meet."""
    profile = np.sin(np.linspace(0, np.pi, pitch, endpoint=False))
    lamp = np.clip(between + (380 - between) * np.outer(profile, profile), 0, 255).astype(np.uint8)
    return np.tile(lamp, (shape[0] // pitch + 1, shape[1] // pitch + 1))[: shape[0], : shape[1]]
