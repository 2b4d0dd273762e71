"""What scenes start from, and scenes without any text."""

import cv2
import numpy as np

from ..canvas import Canvas, blend
from ..clutter import draw_line_art, draw_structure, random_box
from ..colours import BLACK, Colour, any_colour, luma, mix, paper_colour
from ..composer import Composer
from ..lettering import Look
from ..patterns import pattern
from ..textures import clouds, roughen, smooth_field, solid, stretch


def no_text(c: Composer) -> Canvas:
    rng = c.rng
    kind = rng.weighted({"outdoors": 4, "fabric": 2, "cartoon": 2, "paper": 0.5, "plate": 3})
    if kind == "fabric":
        canvas = Canvas(c.backgrounds.patterned(rng, c.shape, 1))
    elif kind == "plate":
        canvas = Canvas(c.backgrounds.surface(rng, c.shape))
    elif kind == "paper":
        canvas = old_paper(c)[0]
    else:
        canvas = outdoors(c) if kind == "outdoors" else cartoon(c)
    for _ in range(rng.choice((1, 2, 3) if kind == "plate" else (0, 0, 1, 3))):
        c.add_icons(canvas, Look(fancy=0.7))
    return canvas


def outdoors(c: Composer) -> Canvas:
    image = c.backgrounds.scenery(c.rng, c.shape)
    if c.rng.happens(0.4):
        draw_structure(c.rng, image, c.fonts)
    c.add_drawings(image, c.rng.choice((0, 0, 0, 0, 0, 1, 3)))
    return Canvas(image)


def cartoon(c: Composer) -> Canvas:
    rng = c.rng
    paper = paper_colour(rng, aged=False)
    coloured = rng.happens(0.5)
    fills = [any_colour(rng) if coloured else mix(paper, BLACK, rng.choice((0, 0, 0.3, 1))) for _ in range(4)]
    image = solid(c.shape, mix(paper, fills[0], 0.5))
    if rng.happens(0.5):
        box, shape = random_box(rng, c.shape)
        blend(image[box], pattern(rng, shape, c.fonts, rng.uniform(3, 10)), BLACK, rng.uniform(0.4, 1))
    if not c.pictograms.drawings or rng.happens(0.5):
        draw_line_art(rng, image, mix(BLACK, fills[1], 0.1), fills)
    c.add_drawings(image, rng.randint(2, 6), grey=not coloured)
    return Canvas(image)


def old_paper(c: Composer) -> tuple[Canvas, Colour]:
    rng = c.rng
    paper, ink = paper_colour(rng, aged=True), mix(BLACK, (120, 85, 55), rng.random())
    stain: Colour = (125, 90, 50)
    if rng.happens(0.3):  # scanned in grey
        paper, ink, stain = ((luma(colour),) * 3 for colour in (paper, ink, stain))
    image = roughen(rng, solid(c.shape, paper), rng.log_uniform(0.04, 0.3))
    if rng.happens(0.6):
        blots = cv2.addWeighted(smooth_field(rng, c.shape, 4, 4), 0.7, clouds(rng, c.shape), 0.3, 0)
        edge = rng.uniform(120, 170)
        blend(image, stretch(blots, edge, edge + rng.log_uniform(6, 80)), stain, rng.uniform(0.15, 0.6))
    for _ in range(rng.choice((0, 0, 4, 20))):
        x, y = c.somewhere()
        speck = mix(paper, ink, rng.uniform(0.2, 0.7))
        cv2.circle(image, (int(x), int(y)), rng.choice((0, 1, 1, 2, 4)), speck, -1, cv2.LINE_AA)
    canvas = Canvas(image)
    if rng.happens(0.12):
        rule_paper(c, canvas, mix(paper, ink, 0.3))
    return canvas, ink


def rule_paper(c: Composer, canvas: Canvas, colour: Colour) -> None:
    canvas.image[c.rng.randrange(20) :: c.rng.randint(16, 70)] = np.array(colour, np.uint8)
    if c.rng.happens(0.5):
        canvas.image[:, c.rng.randrange(60) :: c.rng.randint(30, 150)] = np.array(colour, np.uint8)
