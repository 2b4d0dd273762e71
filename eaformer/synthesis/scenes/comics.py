"""Comic panels."""

import math

import cv2
import numpy as np

from ..canvas import EVERYWHERE, Canvas
from ..chance import Chance
from ..colours import BLACK, WHITE, any_colour, paper_colour
from ..composer import Composer, oversampling
from ..lettering import Look
from ..patterns import pattern
from ..placement import Pose, choose_pose
from ..textures import colourise
from ..typesetting import Block, set_paragraph, set_text
from ..words import SQUARE_SCRIPTS
from .grounds import cartoon

_EXCLAMATIONS = ("...", "…", "!", "?", "!?", "?!", "!!", "???", "...!", "...?", "OH!", "HM...", "A—")
_SOUNDS = {
    "latin": ("BOOM!", "POW!", "KRAK", "WHAM!!", "ZZZ", "THUD", "SPLASH", "VROOOM", "BANG", "HA HA", "AAAH!"),
    "kana": ("ドドド", "ゴゴゴゴ", "バン！", "ガーン", "ドキッ", "ざわ…", "シーン", "ズキュン", "ギャー"),
}


def comic(c: Composer) -> Canvas:
    """Line art or screentone, with speech balloons and sound effects."""
    rng = c.rng
    if rng.happens(0.2):
        tone = pattern(rng, c.shape, c.fonts, rng.uniform(3, 9))
        canvas = Canvas(colourise(tone, WHITE, rng.choice((BLACK, any_colour(rng)))))
    else:
        canvas = cartoon(c)
    for _ in range(rng.randint(1, 3)):
        em = rng.log_uniform(10, 34)
        _add_balloon(c, canvas, _speech(c, em), em)
    if rng.happens(0.5):
        em = rng.log_uniform(24, c.side / 2 + 24)
        script = rng.choice([name for name in _SOUNDS if c.fonts.writes(name)] or [""])
        face = c.typeface(em, rng.choice(("comic", "display", "handwriting")), script=script)
        face.bounce = rng.uniform(0, 0.12)
        sound = rng.choice(_SOUNDS.get(script, _EXCLAMATIONS))
        block = set_text(rng, face, sound, vertical=script == "kana" and rng.happens(0.5))
        look = Look(rng.choice((BLACK, None)), fancy=0.7, outlined=True)
        c.add(canvas, block, em, c.somewhere(0.4), choose_pose(rng, 0.4, turned=0.4), look)
    return canvas


def _speech(c: Composer, em: float) -> Block:
    rng, script = c.rng, "kana" if c.fonts.writes("kana") and c.rng.happens(0.25) else None
    face = c.typeface(em, rng.choice(("comic", "ordinary")), prose=True, script=script)
    if rng.happens(0.2):
        return set_text(rng, face, rng.choice(_EXCLAMATIONS))
    face.case = rng.choice(("upper", "upper", "prose"))
    vertical = face.script in SQUARE_SCRIPTS and rng.happens(0.75)
    width, height = face.em * rng.uniform(3, 8), face.em * rng.uniform(2, 6)
    return set_paragraph(rng, face, width, height, rng.uniform(1.1, 1.4), vertical, centred=not vertical)


def _add_balloon(c: Composer, canvas: Canvas, block: Block, em: float) -> None:
    rng, centre = c.rng, c.somewhere(0.38)
    outline = _balloon_outline(rng, np.array(block.ink.shape[::-1]) / oversampling(em) / 2, em) + centre
    inside, line = np.zeros((2, *c.shape), np.uint8)
    points, pen = [outline.round().astype(np.int32)], rng.choice((1, 1, 2, 2, 3))
    cv2.fillPoly(inside, points, (255,))
    cv2.polylines(line, points, True, (255,), pen, cv2.LINE_AA)
    if cv2.countNonZero(canvas.mask & (inside | line)):
        return
    canvas.cover(EVERYWHERE, inside, rng.choice((WHITE, WHITE, paper_colour(rng, aged=True))))
    canvas.cover(EVERYWHERE, line, BLACK)
    c.add(canvas, block, em, centre, Pose(), Look(BLACK))


def _balloon_outline(rng: Chance, half: np.ndarray, em: float) -> np.ndarray:
    """Points round a text that reaches ``half`` in x and y from the origin. The line may come very close."""
    kind = rng.weighted({"oval": 5, "box": 3, "burst": 1.2, "cloud": 0.8})
    half = half + 2 + em * rng.choice((0, rng.uniform(0, 0.8), rng.uniform(0, 1.6)))
    if kind == "box":
        return half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    angles = np.linspace(0, 2 * math.pi, 72, endpoint=False)
    radii = np.full(len(angles), math.sqrt(2))  # through the corners of the text
    if kind == "burst":
        radii[::3] *= [rng.uniform(1.1, 1.45) for _ in radii[::3]]
    elif kind == "cloud":
        radii += 0.15 * np.abs(np.sin(angles * 6))
    elif rng.happens(0.7):  # the tail
        radii[rng.randrange(len(radii))] *= rng.uniform(1.2, 1.7)
    return half * radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
