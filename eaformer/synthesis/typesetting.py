"""Sets words into lines, and lines into flat blocks of coverage."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from .chance import Chance
from .fonts import Font, FontLibrary
from .glyphs import Glyph, cached_glyph, master_size, render_glyph
from .shaped_words import RIGHT_TO_LEFT, SHAPED_ALPHABETS
from .words import SMALL_KANA, SQUARE_SCRIPTS, UNSPACED_SCRIPTS, make_word

_LEAST_X_HEIGHT = 3.3  # pixels; below it nobody can tell strokes apart
_LEAST_DENSE_EM = 10.0  # the same for scripts with more strokes to a letter than Latin
_MOST_BLANK_WORDS = 20  # a font may lack every character of a word, but not for ever
# How characters change in a vertical column.
_TURNED = "ー「」…—()-[]"
_IN_THE_CORNER = "，。、"


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def moved(self, x: float, y: float) -> "Word":
        return Word(self.text, self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, x: float, y: float) -> "Word":
        return Word(self.text, self.left * x, self.top * y, self.right * x, self.bottom * y)


@dataclass
class Block:
    """Text before it is placed in a scene. Its layers are uint8 coverage of one shape."""

    ink: np.ndarray
    words: list[Word]
    ornaments: np.ndarray | None = None  # painted like the letters, but not text
    panel: np.ndarray | None = None
    letter_edges: list[float] = field(default_factory=list)  # x where each letter of the first line begins
    line_edges: list[float] = field(default_factory=list)  # y where each further line begins
    lamps: np.ndarray | None = None  # dims the ink between the lamps of a display
    unlit: np.ndarray | None = None  # the lamps or segments that are off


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
    hinted: bool = False  # rendered at its own size, as on a screen, and not scaled from a larger one


def choose_typeface(
    rng: Chance,
    fonts: FontLibrary,
    em: float,
    oversampling: float,
    kind: str,
    prose: bool = False,
    script: str | None = None,
) -> Typeface:
    """A typeface for text that will be ``em`` pixels high in the scene."""
    script = script or fonts.pick_script(rng)
    dense = script in SQUARE_SCRIPTS or script in SHAPED_ALPHABETS
    # Signs favour heavy type, and nobody sets small print in hairlines.
    heavy_type = not prose and rng.happens(0.65 if em > 30 else 0.35)
    font = fonts.pick(rng, script, kind, least_stroke=0.11 if heavy_type else min(0.055, 0.7 / em))
    em = max(em, _LEAST_DENSE_EM if dense else _LEAST_X_HEIGHT / font.facts.x_height)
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
        heavy = dense or font.facts.stroke > 0.11  # their counters would close
        face.thickening = rng.uniform(0.01, 0.04 if heavy else 0.1)
    if em > 30 and rng.happens(0.035):
        face.hollow = rng.uniform(0.015, 0.04)
    if rng.happens(0.05):
        face.bounce = rng.uniform(0.02, 0.08)
    return face


def set_line(rng: Chance, face: Typeface, length: float, vertical: bool = False) -> Block:
    """A line or column of about ``length`` pixels, cropped to its ink."""
    block = _set_words(rng, face, _endless_words(rng, face), length, vertical)
    block.words = _joined(block.words, face)
    return block


def set_text(rng: Chance, face: Typeface, text: str, vertical: bool = False) -> Block:
    """As ``set_line``, for a given text."""
    return _set_words(rng, face, text.split(), math.inf, vertical)


def _endless_words(rng: Chance, face: Typeface) -> Iterator[str]:
    while True:
        yield make_word(rng, face.script, face.case)


def _joined(words: Sequence[Word], face: Typeface) -> list[Word]:
    """A line's words as they are labelled: without spaces between them, they are one."""
    if face.script not in UNSPACED_SCRIPTS or not words:
        return list(words)
    texts, lefts, tops, rights, bottoms = zip(*words, strict=True)
    return [Word("".join(texts), min(lefts), min(tops), max(rights), max(bottoms))]


def _set_words(rng: Chance, face: Typeface, texts: Iterable[str], length: float, vertical: bool) -> Block:
    size = round(face.em) if face.hinted else master_size(face.em)
    scale_x, scale_y = face.em / size * face.width, face.em / size
    placed, words = _arrange(rng, face, texts, size, length / (scale_y if vertical else scale_x), vertical)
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
    rng: Chance, face: Typeface, texts: Iterable[str], size: int, length: float, vertical: bool
) -> tuple[list[tuple[np.ndarray, int, int]], list[Word]]:
    """Each bitmap with its top left corner, and the box of each word."""
    placed: list[tuple[np.ndarray, int, int]] = []
    words: list[Word] = []
    gap = (face.tracking + face.thickening + face.hollow) * size
    shaped = face.script in SHAPED_ALPHABETS
    space = 0 if face.script in UNSPACED_SCRIPTS else rng.uniform(0.25, 0.45) * size + max(gap, 0)
    pen, blanks = 0.0, 0
    for wanted in map(face.font.keep_known, texts):
        if (words and pen >= length - size) or blanks == _MOST_BLANK_WORDS:
            break
        text, first = "", len(placed)
        for piece in [wanted] if shaped else wanted:
            if pen > length and text:
                break
            path = face.font.path
            glyph = render_glyph(path, size, piece, shaped) if shaped else cached_glyph(path, size, piece)
            if not glyph.advance:
                continue
            if vertical:
                bitmap, x, y, advance = _in_column(piece, glyph, size)
                placed.append((bitmap, x, round(pen) + y))
                pen += advance + max(gap, 0)
            else:
                lift = round(rng.gauss(0, face.bounce * size)) if face.bounce else 0
                placed.append((glyph.bitmap, round(pen) + glyph.left, glyph.top + lift))
                pen += glyph.advance + gap
            text += piece
        if text:
            boxes = [(x, y, x + b.shape[1], y + b.shape[0]) for b, x, y in placed[first:]]
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            words.append(Word(text, min(lefts), min(tops), max(rights), max(bottoms)))
            pen += space
        else:
            blanks += 1
    return placed, words


def fitted(block: Block, shape: tuple[int, int]) -> Block:
    """``block`` stretched so that its ink touches all four sides of ``shape``."""
    x, y, width, height = cv2.boundingRect(cv2.inRange(block.ink, np.array(64), np.array(255)))
    if not width:
        return block
    scale_x, scale_y = shape[1] / width, shape[0] / height
    ink = rescale(block.ink[y : y + height, x : x + width], scale_x, scale_y)
    return Block(ink, [word.moved(-x, -y).scaled(scale_x, scale_y) for word in block.words])


def _in_column(character: str, glyph: Glyph, size: int) -> tuple[np.ndarray, int, int, float]:
    """A bitmap, its corner from the column's axis and the pen, and its advance downwards."""
    bitmap = cv2.rotate(glyph.bitmap, cv2.ROTATE_90_CLOCKWISE) if character in _TURNED else glyph.bitmap
    height, width = bitmap.shape
    if character in _IN_THE_CORNER:
        return bitmap, size * 2 // 5 - width, size // 10, size
    if character in SMALL_KANA:  # these keep to the upper right of their square
        return bitmap, size // 10 - width // 2, max(0, (size - height) // 2 - size // 10), size
    advance = max(height + 0.08 * size, 0.75 * size if character.isascii() else size)
    return bitmap, -width // 2, int(advance - height) // 2, advance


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
    rng: Chance,
    face: Typeface,
    width: float,
    height: float,
    leading: float,
    vertical: bool = False,
    centred: bool | None = None,
) -> Block:
    """Lines, or columns, ``leading`` ems apart. All are cut from one long line, which is much faster."""
    if vertical:
        width, height = height, width
    length = min(width * 2.2, width + 30 * face.em)
    source = _set_words(rng, face, _endless_words(rng, face), length, vertical)
    if not source.words:
        return source
    if vertical:
        source = _transposed(source)
    pitch, line_height = leading * face.em, source.ink.shape[0]
    lines = max(1, int(height / pitch))
    width = max(width, max(word.right - word.left for word in source.words) + 2)
    ink = np.zeros((int((lines - 1) * pitch) + line_height, math.ceil(width)), np.uint8)
    words, centred = [], rng.happens(0.15) if centred is None else centred
    alignment = 0.5 if centred else float(face.script in RIGHT_TO_LEFT)
    for line in range(lines):
        if line and rng.happens(0.05):
            continue
        room = width * (rng.uniform(0.3, 1) if centred or rng.happens(0.15) else 1)
        starts = [word for word in source.words if word.left + 0.8 * room < source.ink.shape[1]]
        first = rng.choice(starts or source.words[:1])
        start, room = int(first.left), max(room, first.right - first.left + 1)
        run = [word for word in source.words if word.left >= start and word.right <= start + room]
        if run:
            piece = source.ink[:, start : math.ceil(max(word.right for word in run))]
            x, y = int((ink.shape[1] - piece.shape[1]) * alignment), int(line * pitch)
            stamp(ink, piece, x, y)
            words += [word.moved(x - start, y) for word in _joined(run, face)]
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
