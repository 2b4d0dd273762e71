"""Lettering on things: signs, labels, seals, stone and displays."""

import math
from dataclasses import replace

import cv2
import numpy as np

from ..canvas import EVERYWHERE, Canvas
from ..clutter import draw_obstacle, draw_structure
from ..colours import BLACK, WHITE, any_colour, contrasting, lamp_colour, mix
from ..composer import Composer, oversampling
from ..displays import dot_matrix, seven_segments
from ..lettering import Look
from ..patterns import pattern
from ..placement import Pose, choose_pose
from ..textures import roughen, solid
from ..typesetting import Block, set_line, stack
from .grounds import outdoors

_LONGEST_ARC = 4.2  # radians; a placement bends no further
_CRYSTAL = (165, 180, 155)  # the ground of a liquid-crystal display


def sign(c: Composer) -> Canvas:
    """A shop sign, poster or label from close by."""
    rng = c.rng
    on_surface = rng.happens(0.55)
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if on_surface else outdoors(c)
    if on_surface and rng.happens(0.3):
        draw_structure(rng, canvas.image, c.fonts)
    if on_surface and rng.happens(0.15):
        c.add_drawings(canvas.image, rng.randint(1, 2))
    em = rng.log_uniform(rng.choice((22, 45)), c.side * rng.choice((0.3, 0.5, 0.7, 1.1)) + 45)
    pose = choose_pose(rng, curved=0.27)
    block = c.heading(em, lines=rng.choice((1, 1, 2, 2, 3, 4)) if em < c.side / 3 else 1)
    panel = rng.choice(("board", "fascia")) if rng.happens(0.25 if on_surface else 0.7) else None
    if panel or rng.happens(0.4):
        block = c.decorated(block, em, panel)
    c.add(canvas, block, em, c.somewhere(0.2), pose, Look(fancy=rng.choice((0.3, 1, 1.4))))
    for _ in range(rng.choice((0, 1, 1, 2)) if em < c.side / 3 else 0):
        em = rng.log_uniform(10, c.side / 4 + 10)
        c.add(canvas, c.heading(em), em, c.somewhere(), pose, Look(fancy=0.5))
    if rng.happens(0.3):
        c.add_icons(canvas, Look(fancy=0.7))
    if rng.happens(0.1) and canvas.least_contrast > 50:  # planks, tiles or corrugation under the paint
        canvas.tint(EVERYWHERE, pattern(rng, c.shape, c.fonts), BLACK, rng.uniform(0.1, 0.35))
    if rng.happens(0.07):
        draw_obstacle(rng, canvas)
    return canvas


def night_sign(c: Composer) -> Canvas:
    """Neon tubes, lit letters or a board of lamps in the dark."""
    rng = c.rng
    canvas = Canvas(cv2.convertScaleAbs(outdoors(c).image, alpha=rng.uniform(0.05, 0.4)))
    pose = choose_pose(rng, curved=0.2)
    for spread in (0.25, 0.45)[: rng.randint(1, 2)]:
        em, lamp = rng.log_uniform(18, c.side * 0.6 + 18), lamp_colour(rng)
        block = c.heading(em, lines=rng.randint(1, 2))
        if rng.happens(0.4):
            block = c.decorated(block, em, None)
        core = mix(lamp, WHITE, rng.uniform(0.35, 0.95))  # the sensor saturates
        look = Look(core, fancy=0.2, dotted=rng.happens(0.2), glow=mix(lamp, BLACK, rng.uniform(0.2, 0.5)))
        c.add(canvas, block, em, c.somewhere(spread), pose, look)
    if rng.happens(0.3):
        c.add_icons(canvas, look)
    return canvas


def street(c: Composer) -> Canvas:
    """Several small signs among much that is not text."""
    rng, canvas = c.rng, outdoors(c)
    for _ in range(rng.randint(2, 3 + int(c.side / 128))):
        em = c.small_em(40)
        block = c.heading(em, lines=rng.choice((1, 1, 2, 3)))
        if rng.happens(0.75):
            block = c.decorated(block, em, "fascia" if rng.happens(0.15) else "board")
        c.add(canvas, block, em, c.somewhere(0.45), choose_pose(rng, curved=0.08), Look(fancy=0.4))
    if rng.happens(0.25):
        c.add_icons(canvas, Look(fancy=0.4))
    return canvas


def labels(c: Composer) -> Canvas:
    """Buttons, keys, tags and house numbers, whose plates look like letters from afar."""
    rng = c.rng
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if rng.happens(0.4) else outdoors(c)
    largest = rng.choice((24, 40, c.side / 2 + 24))
    for _ in range(rng.randint(2, 6)):
        em = rng.log_uniform(largest / 3.5, largest)
        block = c.keys(em) if rng.happens(0.65) else c.decorated(c.heading(em), em, "board")
        c.add(canvas, block, em, c.somewhere(0.4), choose_pose(rng, curved=0.08), Look(fancy=0.3))
    if rng.happens(0.3):
        c.add_icons(canvas, Look(fancy=0.3))
    return canvas


def notice(c: Composer) -> Canvas:
    """Small print in any colours: a menu, a plaque, a package."""
    rng = c.rng
    em, pose = c.small_em(20), choose_pose(rng, curved=0.1)
    pose = replace(pose, arc=pose.arc / 5, wave=pose.wave / 3)
    framed = rng.happens(0.45)
    canvas = outdoors(c) if framed else Canvas(c.backgrounds.surface(rng, c.shape))
    height, width = (side * rng.uniform(0.45, 1.05) for side in c.shape)
    block = c.paragraph(em, width, height)
    if framed or rng.happens(0.3):
        block = c.decorated(block, em, "board" if framed else None)
    c.add(canvas, block, em, c.somewhere(0.25), pose, Look())
    if rng.happens(0.4):
        em *= rng.uniform(1.3, 3)
        c.add(canvas, c.decorated(c.heading(em), em, "board"), em, c.somewhere(), pose, Look(fancy=0.3))
    return canvas


def seal(c: Composer) -> Canvas:
    """A stamp, coin or round logo, with small text along its rim."""
    rng = c.rng
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if rng.happens(0.5) else outdoors(c)
    radius, (x, y) = max(36, c.side * rng.log_uniform(0.18, 0.65)), c.somewhere(0.2)
    em, ground = max(9, radius * rng.uniform(0.12, 0.3)), any_colour(rng)
    ink = contrasting(rng, [ground], rng.uniform(50, 110) if em > 16 else 115)
    disc, rings = np.zeros((2, *c.shape), np.uint8)
    cv2.circle(disc, (round(x), round(y)), round(radius + em), (255,), -1, cv2.LINE_AA)
    for distance in rng.sample((0.8, 1, -0.85), rng.randint(0, 3)):
        pen = max(1, round(em * rng.uniform(0.03, 0.12)))
        cv2.circle(rings, (round(x), round(y)), round(radius + distance * em), (255,), pen, cv2.LINE_AA)
    canvas.cover(EVERYWHERE, disc, ground)
    canvas.cover(EVERYWHERE, rings, ink)
    look = Look(ink, wear=rng.choice((0, 0, 0.5)), embossed=em > 20 and rng.happens(0.2))
    face, scale, turn = c.typeface(em), oversampling(em), rng.gauss(0, rng.choice((0.05, 1)))
    for side, sweep in ((1, rng.uniform(2, 3.5)), (-1, rng.uniform(1, 2.2))):  # above and below, both upright
        block = set_line(rng, face, sweep * radius * scale)
        centre = (x + side * radius * math.sin(turn), y - side * radius * math.cos(turn))
        arc = block.ink.shape[1] / scale / radius
        if arc < _LONGEST_ARC:
            c.add(canvas, block, em, centre, Pose(turn, arc=side * arc), look)
    room = (radius - em) * rng.uniform(0.8, 1.3)
    if rng.happens(0.6):
        mark = c.pictograms.mark(rng, room * scale)
        c.add(canvas, Block(np.zeros_like(mark), [], ornaments=mark), em, (x, y), Pose(turn), look)
    else:
        c.add(canvas, set_line(rng, face, room * scale), em, (x, y), Pose(turn), look)
    return canvas


def relief(c: Composer) -> Canvas:
    """Letters cut into stone or raised in metal and plastic, in the colour of their ground."""
    rng = c.rng
    material = mix(any_colour(rng), (150, 145, 135), rng.uniform(0.4, 1))
    canvas = Canvas(roughen(rng, solid(c.shape, material), rng.log_uniform(0.04, 0.3)))
    em = rng.log_uniform(22, c.side / 2.5 + 22)
    kind = "ordinary" if rng.happens(0.7) else None
    # All lines are of one size, because smaller ones would not show.
    block = stack(
        [c.heading(em, kind=kind) for _ in range(rng.randint(1, 3))], em * rng.uniform(0.2, 0.6), 0.5
    )
    if rng.happens(0.3):
        block = c.decorated(block, em, None)
    c.add(canvas, block, em, c.somewhere(0.2), choose_pose(rng, curved=0.2), Look(embossed=True))
    return canvas


def display(c: Composer) -> Canvas:
    """Seven-segment digits or a dot-matrix board, lit or in liquid crystal."""
    rng = c.rng
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if rng.happens(0.5) else outdoors(c)
    pose = choose_pose(rng, turned=0.02)
    for _ in range(rng.randint(1, 2)):
        em = rng.log_uniform(18, c.side / 2.5 + 18)
        if rng.happens(0.55):
            block = seven_segments(rng, em * oversampling(em))
            pose = replace(pose, slant=rng.choice((0, -0.12)))
        else:
            face = replace(c.flat_typeface(rng.randint(9, 14), "ordinary"), hinted=True, tracking=0.1)
            face.case = rng.choice(("upper", "title", "number"))
            lines = [set_line(rng, face, face.em * rng.uniform(2, 7)) for _ in range(rng.randint(1, 2))]
            block = dot_matrix(rng, stack(lines, 1, 0), max(3, round(em * oversampling(em) / face.em)))
        if rng.happens(0.6):
            lamp = lamp_colour(rng)
            glow = mix(lamp, BLACK, 0.6) if rng.happens(0.4) else None
            look, ground = Look(mix(lamp, WHITE, rng.uniform(0.1, 0.6)), glow=glow), mix(BLACK, lamp, 0.08)
        else:
            look, ground = (
                Look(mix(BLACK, _CRYSTAL, rng.uniform(0, 0.4))),
                mix(_CRYSTAL, any_colour(rng), 0.25),
            )
        c.add(canvas, block, em, c.somewhere(0.3), pose, look, ground)
    return canvas
