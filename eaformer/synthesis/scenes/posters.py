"""Titles printed straight onto a picture, with nothing to set them off from it."""

from dataclasses import replace

import cv2
import numpy as np

from ..canvas import Canvas, difference
from ..colours import BLACK, WHITE, Colour, any_colour, lamp_colour, luma
from ..composer import Composer, oversampling
from ..lettering import Look
from ..placement import Pose
from ..textures import solid
from ..typesetting import Block, set_line, set_paragraph, stack

_LEAST_VISIBLE = 45  # levels, in the channel where ink and picture differ most
_MOST_HIDDEN = 0.03  # of the picture, which may have the ink's colour


def poster(c: Composer) -> Canvas:
    """A title in hairlines, script or tight heavy capitals, and condensed credits."""
    rng = c.rng
    ink = rng.choice((WHITE, WHITE, BLACK, lamp_colour(rng), any_colour(rng)))
    canvas = Canvas(_set_apart(c.backgrounds.scenery(rng, c.shape), ink))
    em = rng.log_uniform(18, c.side / 2.2 + 18)
    pose = Pose(rng.choice((0, 0, 0, rng.gauss(0, 0.2))))
    title = _light_title(c, em) if rng.happens(0.55) else _heavy_title(c, em)
    look = Look(ink, fancy=rng.choice((0, 0.6, 1.8)), unaided=True)
    c.add(canvas, title, em, c.somewhere(0.25), pose, look)
    for _ in range(rng.randint(0, 3)):
        em = c.small_em(18)
        block = _credits(c, em) if rng.happens(0.4) else c.heading(em, kind="ordinary")
        c.add(canvas, block, em, c.somewhere(0.45), Pose(), Look(ink, unaided=True))
    canvas.least_contrast = min(canvas.least_contrast, _LEAST_VISIBLE)
    return canvas


def _set_apart(picture: np.ndarray, ink: Colour) -> np.ndarray:
    """The picture, darkened or lightened no more than it takes for the ink to show."""
    flat, opposite = (solid(picture.shape[:2], tone) for tone in (ink, BLACK if luma(ink) > 100 else WHITE))
    for share in (0, 0.12, 0.25, 0.4, 0.6):
        toned = cv2.addWeighted(picture, 1 - share, opposite, share, 0)
        if (difference(toned, flat) < _LEAST_VISIBLE).mean() < _MOST_HIDDEN:
            break
    return toned


def _light_title(c: Composer, em: float) -> Block:
    rng = c.rng
    kind = rng.choice(("ordinary", "ordinary", "handwriting"))
    face = min((c.typeface(em, kind, prose=True) for _ in range(3)), key=lambda own: own.font.facts.stroke)
    if kind == "ordinary":
        face = replace(face, case=rng.choice(("upper", "upper", "title")), tracking=rng.uniform(0, 0.25))
    lines = [set_line(rng, face, _length(c, em)) for _ in range(rng.randint(1, 2))]
    return stack(lines, face.em * rng.uniform(0.05, 0.3), 0.5)


def _heavy_title(c: Composer, em: float) -> Block:
    rng = c.rng
    face = max((c.typeface(em) for _ in range(2)), key=lambda own: own.font.facts.stroke)
    face = replace(face, tracking=rng.uniform(-0.04, 0.02) + face.thickening, width=rng.uniform(0.55, 1.1))
    lines = [set_line(rng, face, _length(c, em)) for _ in range(rng.randint(1, 3))]
    return stack(lines, face.em * rng.uniform(0.02, 0.12), rng.choice((0, 0.5)))


def _length(c: Composer, em: float) -> float:
    return c.side * oversampling(em) * c.rng.uniform(0.6, 1.2)


def _credits(c: Composer, em: float) -> Block:
    rng = c.rng
    face = replace(c.typeface(em, "ordinary", prose=True), case="upper", width=rng.uniform(0.5, 0.8))
    return set_paragraph(rng, face, _length(c, em), face.em * rng.uniform(2, 5), 1.05, centred=True)
