"""Print and handwriting."""

import cv2
import numpy as np

from ..canvas import Canvas, blend
from ..clutter import draw_line_art
from ..colours import BLACK, WHITE, Colour, any_colour, mix, paper_colour
from ..composer import Composer, oversampling
from ..lettering import Look
from ..placement import Placement, Pose, choose_pose
from ..textures import soften, solid
from ..typesetting import fitted, set_line, set_paragraph, set_text
from ..words import PLAIN_CHARACTERS
from .grounds import old_paper, rule_paper

_OLD_HANDS = ("handwriting", "handwriting", "handwriting", "ordinary", "ordinary")


def page(c: Composer) -> Canvas:
    """A book, newspaper or form."""
    rng = c.rng
    paper, ink = paper_colour(rng, aged=False), mix(BLACK, any_colour(rng), rng.uniform(0, 0.4))
    if rng.happens(0.25):
        paper, ink = ink, paper
    canvas = Canvas(solid(c.shape, paper))
    if rng.happens(0.15):
        rule_paper(c, canvas, mix(paper, ink, rng.uniform(0.15, 0.8)))
    em, pose = c.small_em(20), choose_pose(rng)
    height, width = c.shape
    centre, share = c.somewhere(0.15), 1.05
    if rng.happens(0.4):  # a picture or a heading takes the top or the bottom
        share, side = rng.uniform(0.5, 0.75), rng.sign()
        centre = (centre[0], height * (0.5 + side * (1 - share) / 2))
        rows = slice(0, int(height * (0.95 - share)) + 1)
        strip = canvas.image[rows] if side > 0 else canvas.image[height - rows.stop :]
        pose = Pose(angle=rng.gauss(0, 0.02))
        if rng.happens(0.3):
            strip[:] = c.backgrounds.scenery(rng, strip.shape[:2])
        elif rng.happens(0.3):
            draw_line_art(rng, strip, ink, [])
            c.add_drawings(strip, 2, grey=True)
        else:
            large = em * rng.uniform(1.4, 4)
            at = (centre[0], height * (0.5 - side * (share / 2 + 0.03)))
            c.add(canvas, c.decorated(c.heading(large), large, None), large, at, pose, Look(ink))
    kind = "ordinary" if rng.happens(0.85) else None
    c.add(canvas, c.paragraph(em, width * 1.1, height * share, kind), em, centre, pose, Look(ink))
    return canvas


def manuscript(c: Composer) -> Canvas:
    """Handwriting or old print on stained paper."""
    rng = c.rng
    em, pose = rng.log_uniform(16, 170), Pose(rng.gauss(0, 0.03), slant=rng.choice((0, -rng.uniform(0, 0.5))))
    block = c.paragraph(em, c.shape[1] * 1.15, c.shape[0] * rng.uniform(0.6, 1.2), rng.choice(_OLD_HANDS))
    canvas, ink = old_paper(c)
    if rng.happens(0.55):  # the other side of the leaf shows through, mirrored
        back = Placement(block.ink.shape, c.shape, c.somewhere(0.2), 1 / oversampling(em), pose)
        if min(back.shape):
            ghost = soften(back.warp(cv2.flip(block.ink, 1)), rng.uniform(0.8, 1.2 + em / 35))
            blend(canvas.image[back.box], ghost, ink, rng.uniform(0.1, 0.38))
    c.add(canvas, block, em, c.somewhere(0.15), pose, Look(ink, wear=rng.uniform(0.05, 0.55)))
    return canvas


def initial(c: Composer) -> Canvas:
    """A drop capital, or one large plain character beside smaller text."""
    rng = c.rng
    ground, ink = _paper_and_ink(c)
    canvas, em = Canvas(ground), rng.log_uniform(10, 30)
    script = (
        "han" if c.fonts.writes("han") and rng.happens(0.3) else "latin" if c.fonts.writes("latin") else None
    )
    body = c.flat_typeface(em, "ordinary", script)
    large = c.flat_typeface(min(em * rng.uniform(2.5, 9), c.side), rng.choice(("ordinary", None)), script)
    large.case = "upper"
    if script and rng.happens(0.7):
        letter = set_text(rng, large, rng.choice(PLAIN_CHARACTERS[script]))
    else:
        letter = set_line(rng, large, 0)
    height, width = letter.ink.shape
    x, y = (int(side * rng.uniform(0, 0.35)) for side in c.shape[::-1])
    c.put(canvas, letter, large.em, x, y, Look(ink if rng.happens(0.7) else None))
    leading, beside = rng.uniform(1.15, 1.6), x + width + int(em * rng.uniform(0.3, 1))
    block = set_paragraph(rng, body, max(em, c.shape[1] * 1.1 - beside), height, leading, centred=False)
    c.put(canvas, block, em, beside, y, Look(ink))
    if rng.happens(0.65):
        below = y + max(height, block.ink.shape[0]) + int(em * 0.4)
        block = set_paragraph(rng, body, c.shape[1] * 1.1 - x, c.shape[0] - below, leading, centred=False)
        c.put(canvas, block, em, x, below, Look(ink))
    return canvas


def cropped(c: Composer) -> Canvas:
    """A word or line cut out at its ink. It fills the picture, or else plain padding does."""
    rng, (rows, columns) = c.rng, c.shape
    fills = rng.happens(0.85 if columns >= 2 * rows else 0.25)
    height = rows if fills else min(rows, int(rng.log_uniform(10, max(11, rows / 2))))
    margin = rng.choice((0, 0, 0, 1, rng.randint(0, height // 5)))
    face = c.flat_typeface(max(height, 12), "ordinary" if rng.happens(0.7) else None)
    face.case = rng.choice(("upper", "title", "prose", "number"))
    block = set_line(
        rng, face, columns if fills or rng.happens(0.4) else min(columns, height * rng.uniform(2, 6))
    )
    natural = block.ink.shape[1] * height / block.ink.shape[0]
    width = columns if natural > columns * (0.6 if fills else 0.85) else int(natural) + 2 * margin + 1
    width = min(width, columns)
    margin = min(margin, (width - 1) // 2)
    block = fitted(block, (height - 2 * margin, width - 2 * margin))
    x, y = (rng.choice((0, room // 2, rng.randint(0, room))) for room in (columns - width, rows - height))
    ground, ink = _paper_and_ink(c)
    image = ground if rng.happens(0.4) else solid(c.shape, rng.choice((BLACK, WHITE, (124, 116, 104))))
    image[y : y + height, x : x + width] = ground[y : y + height, x : x + width]
    canvas = Canvas(image)
    c.put(canvas, block, height, x + margin, y + margin, Look(ink))
    return canvas


def _paper_and_ink(c: Composer) -> tuple[np.ndarray, Colour | None]:
    kind = c.rng.weighted({"white": 3, "paper": 3, "coloured": 3})
    if kind == "coloured":
        return c.backgrounds.surface(c.rng, c.shape), None
    paper = WHITE if kind == "white" else paper_colour(c.rng, aged=c.rng.happens(0.3))
    return solid(c.shape, paper), mix(BLACK, any_colour(c.rng), c.rng.choice((0, 0.3)))
