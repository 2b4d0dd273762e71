"""What a sign has beside its letters: a panel, a border, rules and pictograms."""

import math

import cv2
import numpy as np

from .chance import Chance
from .emblems import with_emblem
from .pictograms import Pictograms
from .typesetting import Block, stamp


def decorate(rng: Chance, block: Block, pictograms: Pictograms, em: float, panel: str | None) -> Block:
    """``block`` with margins and ornaments. ``panel`` is ``board``, ``fascia`` or None."""
    if rng.happens(0.3):
        block = with_emblem(rng, block, pictograms, em)
    height, width = block.ink.shape
    room = (0.02, 0.3) if rng.happens(0.3) else (0.3, 1.1)  # a tight panel could itself pass for ink
    margin_x, margin_y = (int(min(em, 110) * rng.uniform(*room)) + 4 for _ in range(2))
    if panel == "fascia":  # the long board over a shop
        margin_x += int(min(em * rng.uniform(1, 5), 160))
    if panel == "board" and width < 2.5 * height and rng.happens(0.25):
        panel = "oval"
        margin_x, margin_y = margin_x + width // 5, margin_y + height // 5
    pictogram = (
        pictograms.mark(rng, min(height, 3.5 * em) * rng.uniform(0.7, 1)) if rng.happens(0.33) else None
    )
    if panel == "oval":
        pictogram = None
    extra = 0 if pictogram is None else pictogram.shape[1] + int(em * rng.uniform(0.15, 0.6))
    x = margin_x + rng.choice((0, extra, extra))
    shape = (height + 2 * margin_y, width + 2 * margin_x + extra)
    ink, ornaments = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    ink[margin_y : margin_y + height, x : x + width] = block.ink
    if block.ornaments is not None:
        stamp(ornaments, block.ornaments, x, margin_y)
    if pictogram is not None:
        left = margin_x if x > margin_x else shape[1] - margin_x - pictogram.shape[1]
        stamp(ornaments, pictogram, left, (shape[0] - pictogram.shape[0]) // 2)

    line = max(1, int(min(em * rng.uniform(0.03, 0.14), margin_x / 3, margin_y / 3)))
    ruled = panel != "oval" and rng.happens(0.15)
    if ruled:
        for y in rng.choice(([margin_y + height + line], [margin_y + height + line, margin_y - 2 * line])):
            ornaments[y : y + line, x : x + width] = 255
    radius = None if panel == "oval" else rng.choice((0, 0, rng.randint(0, min(margin_x, margin_y))))
    bordered = rng.happens({"oval": 0.85, "board": 0.35, "fascia": 0.3, None: 0.04}[panel])
    if bordered:
        inset = 1 + rng.choice((0, line))
        border = cv2.subtract(plate(shape, inset, radius), plate(shape, inset + line, radius))
        ornaments = cv2.max(ornaments, border)
    return Block(
        ink,
        [word.moved(x, margin_y) for word in block.words],
        ornaments if cv2.countNonZero(ornaments) else None,
        plate(shape, 1, radius) if panel else None,
        [edge + x for edge in block.letter_edges],
        [edge + margin_y for edge in block.line_edges],
    )


def set_on_keys(rng: Chance, blocks: list[Block], em: float) -> Block:
    """Each block in the middle of its own disc, tile or ring, in a row or a column."""
    height, width = (max(block.ink.shape[axis] for block in blocks) for axis in (0, 1))
    is_round, room = rng.happens(0.55), int(em * rng.uniform(0.05, 0.5)) + 6
    if is_round:
        cell = (int(math.hypot(height, width)) + room,) * 2
    else:
        cell = (height + room + int(0.2 * em), max(height, width) + room + int(0.2 * em))
    radius = None if is_round else rng.choice((0, rng.randint(0, room)))
    line = max(1, min(int(em * rng.uniform(0.05, 0.16)), room // 3))
    key = plate(cell, 1, radius)
    ring = cv2.subtract(key, plate(cell, 1 + line, radius))
    spacing, down = rng.uniform(0.92 if is_round else 1, rng.choice((1.1, 1.8))), rng.happens(0.35)
    step_y, step_x = (int(cell[0] * spacing), 0) if down else (0, int(cell[1] * spacing))

    last = len(blocks) - 1
    ink, rings, plates = np.zeros((3, cell[0] + last * step_y, cell[1] + last * step_x), np.uint8)
    words = []
    for index, block in enumerate(blocks):
        x, y = index * step_x, index * step_y
        stamp(rings, ring, x, y)
        stamp(plates, key, x, y)
        x, y = x + (cell[1] - block.ink.shape[1]) // 2, y + (cell[0] - block.ink.shape[0]) // 2
        stamp(ink, block.ink, x, y)
        words += [word.moved(x, y) for word in block.words]
    has_ring, has_plate = rng.weighted({(False, True): 6, (True, True): 1.5, (True, False): 2.5})
    return Block(ink, words, rings if has_ring else None, plates if has_plate else None)


def plate(shape: tuple[int, int], inset: int, radius: int | None) -> np.ndarray:
    """A rectangle with round corners, or an ellipse if ``radius`` is None."""
    coverage, (height, width) = np.zeros(shape, np.uint8), shape
    if radius is None:
        box = ((width / 2 - 0.5, height / 2 - 0.5), (width - 2 * inset - 1, height - 2 * inset - 1), 0)
        return cv2.ellipse(coverage, box, (255,), -1, cv2.LINE_AA)
    corner = max(radius, inset)
    coverage[inset : height - inset, corner : width - corner] = 255
    coverage[corner : height - corner, inset : width - inset] = 255
    if corner > inset:
        for x in (corner, width - 1 - corner):
            for y in (corner, height - 1 - corner):
                cv2.circle(coverage, (x, y), corner - inset, (255,), -1)
    return coverage
