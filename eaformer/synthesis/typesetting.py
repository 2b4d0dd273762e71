"""Sets words into lines, and lines into flat blocks of coverage."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from .chance import Chance
from .fonts import Font, FontLibrary
from .glyphs import Glyph, cached_glyph, master_size
from .words import SQUARE_SCRIPTS, make_word

_LEAST_X_HEIGHT = 3.3  # pixels; below it nobody can tell strokes apart


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def moved(self, x: float, y: float) -> "Word":
        return Word(self.text, self.left + x, self.top + y, self.right + x, self.bottom + y)


@dataclass
class Block:
    """Text before it is placed in a scene. Its layers are uint8 coverage of one shape."""

    ink: np.ndarray
    words: list[Word]
    ornaments: np.ndarray | None = None  # painted like the letters, but not text
    panel: np.ndarray | None = None
    letter_edges: list[float] = field(default_factory=list)  # x where each letter of the first line begins
    line_edges: list[float] = field(default_factory=list)  # y where each further line begins


@dataclass
class Typeface:
    font: Font
    script: str
    case: str
    em: float  # pixels in the block
    tracking: float = 0.0  # this and the next three are in ems
    thickening: float = 0.0
    hollow: float = 0.0  # width of the line, for letters that are only an outline
    bounce: float = 0.0
    width: float = 1.0  # below 1 is condensed


def choose_typeface(
    rng: Chance, fonts: FontLibrary, em: float, oversampling: float, kind: str, prose: bool = False
) -> Typeface:
    """A typeface for text that will be ``em`` pixels high in the scene."""
    script = fonts.pick_script(rng)
    # Signs favour heavy type, and nobody sets small print in hairlines.
    heavy_type = not prose and rng.happens(0.65 if em > 30 else 0.35)
    font = fonts.pick(rng, script, kind, least_stroke=0.11 if heavy_type else min(0.055, 0.7 / em))
    em = max(em, 10.0 if script in SQUARE_SCRIPTS else _LEAST_X_HEIGHT / font.facts.x_height)
    cases = {"prose": 85, "upper": 9, "title": 4, "number": 2}
    if not prose:
        cases = {"upper": 15 if kind == "handwriting" else 50, "title": 32, "prose": 12, "number": 5}
    face = Typeface(font, script, rng.weighted(cases), em * oversampling)
    if rng.happens(0.4):
        face.width = rng.log_uniform(0.85, 1.15) if prose or em < 12 else rng.log_uniform(0.6, 1.45)
    if prose:
        face.tracking = rng.uniform(-0.02, 0.05)
        face.bounce = rng.uniform(0, 0.04) if kind == "handwriting" else 0
        return face
    spacing = rng.weighted(
        {(0, 0.04): 55, (-0.07, 0): 15, (0.04, 0.25): 23, (0.25, 1.2): 9 if em < 70 else 2}
    )
    face.tracking = rng.uniform(*spacing)
    if em > 16 and rng.happens(0.45):
        heavy = script in SQUARE_SCRIPTS or font.facts.stroke > 0.11  # their counters would close
        face.thickening = rng.uniform(0.01, 0.04 if heavy else 0.1)
    if em > 30 and rng.happens(0.035):
        face.hollow = rng.uniform(0.015, 0.04)
    if rng.happens(0.05):
        face.bounce = rng.uniform(0.02, 0.08)
    return face


def set_line(rng: Chance, face: Typeface, length: float, vertical: bool = False) -> Block:
    """A line or column of about ``length`` pixels, cropped to its ink."""
    size = master_size(face.em)
    scale_x, scale_y = face.em / size * face.width, face.em / size
    placed, words = _arrange(rng, face, size, length / (scale_y if vertical else scale_x), vertical)
    if not words:
        return Block(np.zeros((1, 1), np.uint8), [])
    swell = round(face.thickening * size)
    rim = max(1, round(face.hollow * size)) if face.hollow else 0
    spread = (swell + 1) // 2 + rim
    left, top = (int(min(word[axis] for word in words)) - spread - 1 for axis in (1, 2))
    right = int(max(word.right for word in words)) + spread + 1
    bottom = int(max(word.bottom for word in words)) + spread + 1
    ink: np.ndarray = np.zeros((bottom - top, right - left), np.uint8)
    for bitmap, x, y in placed:
        stamp(ink, bitmap, x - left, y - top)
    if swell:
        corners = rng.choice((cv2.MORPH_RECT, cv2.MORPH_ELLIPSE))
        ink = cv2.dilate(ink, cv2.getStructuringElement(corners, (swell + 1, swell + 1)))
    if rim:
        ink = cv2.subtract(
            cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * rim + 1,) * 2)), ink
        )

    resized = rescale(ink, scale_x, scale_y)
    scale_x, scale_y = resized.shape[1] / ink.shape[1], resized.shape[0] / ink.shape[0]
    words = [
        Word(
            word.text,
            (word.left - left - spread) * scale_x,
            (word.top - top - spread) * scale_y,
            (word.right - left + spread) * scale_x,
            (word.bottom - top + spread) * scale_y,
        )
        for word in words
    ]
    edges = [] if vertical else [(x - left - spread) * scale_x for _, x, _ in placed]
    return Block(resized, words, letter_edges=edges)


def _arrange(
    rng: Chance, face: Typeface, size: int, length: float, vertical: bool
) -> tuple[list[tuple[np.ndarray, int, int]], list[Word]]:
    """Each bitmap with its top left corner, and the box of each word."""
    placed: list[tuple[np.ndarray, int, int]] = []
    words: list[Word] = []
    gap = (face.tracking + face.thickening + face.hollow) * size
    space = (0.05 if face.script in ("han", "kana") else rng.uniform(0.25, 0.45)) * size + gap
    pen, blanks = 0.0, 0
    while (pen < length - size or not words) and blanks < 20:
        text, first = "", len(placed)
        for character in face.font.keep_known(make_word(rng, face.script, face.case)):
            glyph: Glyph = cached_glyph(face.font.path, size, character)
            if pen > length and text:
                break
            if not glyph.advance:
                continue
            height, width = glyph.bitmap.shape
            if vertical:
                placed.append((glyph.bitmap, -width // 2, round(pen)))
                pen += max(height, 0.6 * size) + 0.12 * size + max(gap, 0)
            else:
                lift = round(rng.gauss(0, face.bounce * size)) if face.bounce else 0
                placed.append((glyph.bitmap, round(pen) + glyph.left, glyph.top + lift))
                pen += glyph.advance + gap
            text += character
        if text:
            boxes = [(x, y, x + b.shape[1], y + b.shape[0]) for b, x, y in placed[first:]]
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            words.append(Word(text, min(lefts), min(tops), max(rights), max(bottoms)))
            pen += space
        else:
            blanks += 1
    return placed, words


def stack(blocks: list[Block], gap: float, alignment: float) -> Block:
    """Blocks one below another. ``alignment`` is 0 for flush left and 0.5 for centred."""
    if len(blocks) == 1:
        return blocks[0]
    width, step = max(block.ink.shape[1] for block in blocks), math.ceil(gap)
    ink = np.zeros((sum(block.ink.shape[0] + step for block in blocks) - step, width), np.uint8)
    words, edges, y = [], [], 0
    for block in blocks:
        x = int((width - block.ink.shape[1]) * alignment)
        stamp(ink, block.ink, x, y)
        words += [word.moved(x, y) for word in block.words]
        y += block.ink.shape[0] + step
        edges.append(y - step / 2)
    return Block(ink, words, line_edges=edges[:-1])


def set_paragraph(
    rng: Chance, face: Typeface, width: float, height: float, leading: float, vertical: bool = False
) -> Block:
    """Lines, or columns, ``leading`` ems apart. All are cut from one long line, which is much faster."""
    if vertical:
        width, height = height, width
    source = set_line(rng, face, min(width * 2.2, width + 30 * face.em), vertical)
    if not source.words:
        return source
    if vertical:
        source = _transposed(source)
    pitch, line_height = leading * face.em, source.ink.shape[0]
    lines = max(1, int(height / pitch))
    width = max(width, max(word.right - word.left for word in source.words) + 2)
    ink = np.zeros((int((lines - 1) * pitch) + line_height, math.ceil(width)), np.uint8)
    words, centred = [], rng.happens(0.15)
    for line in range(lines):
        if line and rng.happens(0.05):
            continue
        room = width * (rng.uniform(0.3, 1) if centred or rng.happens(0.15) else 1)
        starts = [word for word in source.words if word.left + 0.8 * room < source.ink.shape[1]]
        start = int(rng.choice(starts or source.words[:1]).left)
        run = [word for word in source.words if word.left >= start and word.right <= start + room]
        if run:
            piece = source.ink[:, start : math.ceil(max(word.right for word in run))]
            x, y = (ink.shape[1] - piece.shape[1]) // 2 if centred else 0, int(line * pitch)
            stamp(ink, piece, x, y)
            words += [word.moved(x - start, y) for word in run]
    return _transposed(Block(ink, words)) if vertical else Block(ink, words)


def _transposed(block: Block) -> Block:
    return Block(
        cv2.transpose(block.ink), [Word(w.text, w.top, w.left, w.bottom, w.right) for w in block.words]
    )


def stamp(layer: np.ndarray, bitmap: np.ndarray, x: int, y: int) -> None:
    """Adds a bitmap that lies wholly within the layer."""
    target = layer[y : y + bitmap.shape[0], x : x + bitmap.shape[1]]
    np.maximum(target, bitmap, out=target)


def rescale(coverage: np.ndarray, scale_x: float, scale_y: float) -> np.ndarray:
    size = (max(1, round(coverage.shape[1] * scale_x)), max(1, round(coverage.shape[0] * scale_y)))
    method = (
        cv2.INTER_AREA if min(scale_x, scale_y) < 0.6 and max(scale_x, scale_y) <= 1 else cv2.INTER_LINEAR
    )
    resized = cv2.resize(coverage, size, interpolation=method)
    if scale_y > 1.3:  # steepen the edges that enlarging has softened
        resized = cv2.addWeighted(resized, scale_y, resized, 0, 127.5 * (1 - scale_y))
    return resized
