"""The kinds of scene. Each is a crop of something larger, so its text may run over the border."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from .canvas import EVERYWHERE, Canvas, blend
from .clutter import draw_line_art, draw_obstacle, draw_structure, random_box
from .colours import BLACK, WHITE, Colour, any_colour, contrasting, lamp_colour, luma, mix, paper_colour
from .composer import Composer, oversampling
from .lettering import Look
from .patterns import pattern
from .placement import Placement, Pose, choose_pose
from .textures import clouds, roughen, smooth_field, soften, solid, stretch


def sign(c: Composer) -> Canvas:
    """A shop sign, poster or label from close by."""
    rng = c.rng
    on_surface = rng.happens(0.55)
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if on_surface else _outdoors(c)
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
    canvas = Canvas(cv2.convertScaleAbs(_outdoors(c).image, alpha=rng.uniform(0.05, 0.4)))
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
    rng, canvas = c.rng, _outdoors(c)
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
    canvas = Canvas(c.backgrounds.surface(rng, c.shape)) if rng.happens(0.4) else _outdoors(c)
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
    canvas = _outdoors(c) if framed else Canvas(c.backgrounds.surface(rng, c.shape))
    height, width = (side * rng.uniform(0.45, 1.05) for side in c.shape)
    block = c.paragraph(em, width, height)
    if framed or rng.happens(0.3):
        block = c.decorated(block, em, "board" if framed else None)
    c.add(canvas, block, em, c.somewhere(0.25), pose, Look())
    if rng.happens(0.4):
        em *= rng.uniform(1.3, 3)
        c.add(canvas, c.decorated(c.heading(em), em, "board"), em, c.somewhere(), pose, Look(fancy=0.3))
    return canvas


def page(c: Composer) -> Canvas:
    """A book, newspaper or form."""
    rng = c.rng
    paper, ink = paper_colour(rng, aged=False), mix(BLACK, any_colour(rng), rng.uniform(0, 0.4))
    if rng.happens(0.25):
        paper, ink = ink, paper
    canvas = Canvas(solid(c.shape, paper))
    if rng.happens(0.15):
        _rule_paper(c, canvas, mix(paper, ink, rng.uniform(0.15, 0.8)))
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
    canvas, ink = _old_paper(c)
    if rng.happens(0.55):  # the other side of the leaf shows through, mirrored
        back = Placement(block.ink.shape, c.shape, c.somewhere(0.2), 1 / oversampling(em), pose)
        if min(back.shape):
            ghost = soften(back.warp(cv2.flip(block.ink, 1)), rng.uniform(0.8, 1.2 + em / 35))
            blend(canvas.image[back.box], ghost, ink, rng.uniform(0.1, 0.38))
    c.add(canvas, block, em, c.somewhere(0.15), pose, Look(ink, wear=rng.uniform(0.05, 0.55)))
    return canvas


def screen(c: Composer) -> Canvas:
    """An application or web page: level text, flat colours, buttons and icons."""
    rng = c.rng
    ground = mix(rng.choice((BLACK, WHITE)), any_colour(rng), rng.uniform(0, 0.25))
    canvas, look = Canvas(solid(c.shape, ground)), Look(contrasting(rng, [ground], 100))
    for _ in range(rng.randint(0, 3)):
        (rows, columns), _ = random_box(rng, c.shape, least=0.08)
        shade, corners = (
            mix(ground, any_colour(rng), 0.3),
            ((columns.start, rows.start), (columns.stop, rows.stop)),
        )
        cv2.rectangle(canvas.image, *corners, shade, rng.choice((-1, 1)))
    if rng.happens(0.6):
        em = rng.uniform(9, 18)
        block = c.paragraph(
            em, c.shape[1] * rng.uniform(0.5, 1), c.shape[0] * rng.uniform(0.3, 0.8), "ordinary"
        )
        c.add(canvas, block, em, c.somewhere(0.3), Pose(), look)
    for _ in range(rng.randint(2, 4)):
        em = rng.log_uniform(9, 28)
        block = c.decorated(c.heading(em, kind="ordinary"), em, rng.choice(("board", None)))
        c.add(canvas, block, em, c.somewhere(0.45), Pose(), look, any_colour(rng))
    c.add_icons(canvas, look)
    return canvas


def comic(c: Composer) -> Canvas:
    """Line art with speech balloons and sound effects."""
    rng, canvas = c.rng, _cartoon(c)
    if rng.happens(0.4):
        em = rng.log_uniform(24, c.side / 2 + 24)
        look = Look(fancy=0.7, outlined=True)
        c.add(canvas, c.heading(em), em, c.somewhere(0.4), choose_pose(rng, 0.4, turned=0.4), look)
    for _ in range(rng.randint(1, 2)):
        em = rng.log_uniform(9, 26)
        kind = rng.choice(("handwriting", "ordinary"))
        block = c.paragraph(em, em * rng.uniform(4, 9), em * rng.uniform(3, 7), kind)
        block = c.decorated(block, em, rng.choice(("balloon", "balloon", "board")))
        c.add(canvas, block, em, c.somewhere(0.38), Pose(), Look(BLACK), paper_colour(rng, aged=False))
    return canvas


def caption(c: Composer) -> Canvas:
    """Subtitles or a title laid over a photo."""
    rng = c.rng
    canvas, em = Canvas(c.backgrounds.scenery(rng, c.shape)), rng.log_uniform(12, c.side / 3 + 12)
    look = Look(rng.choice((WHITE, (255, 235, 60), None)), fancy=0.5, outlined=rng.happens(0.5))
    c.add(canvas, c.heading(em, lines=rng.randint(1, 3)), em, c.somewhere(0.3), Pose(), look)
    return canvas


def no_text(c: Composer) -> Canvas:
    rng = c.rng
    kind = rng.weighted({"outdoors": 4, "fabric": 2, "cartoon": 2, "paper": 0.5, "plate": 3})
    if kind == "fabric":
        canvas = Canvas(c.backgrounds.patterned(rng, c.shape, 1))
    elif kind == "plate":
        canvas = Canvas(c.backgrounds.surface(rng, c.shape))
    elif kind == "paper":
        canvas = _old_paper(c)[0]
    else:
        canvas = _outdoors(c) if kind == "outdoors" else _cartoon(c)
    for _ in range(rng.choice((1, 2, 3) if kind == "plate" else (0, 0, 1, 3))):
        c.add_icons(canvas, Look(fancy=0.7))
    return canvas


def _outdoors(c: Composer) -> Canvas:
    image = c.backgrounds.scenery(c.rng, c.shape)
    if c.rng.happens(0.4):
        draw_structure(c.rng, image, c.fonts)
    c.add_drawings(image, c.rng.choice((0, 0, 0, 0, 0, 1, 3)))
    return Canvas(image)


def _cartoon(c: Composer) -> Canvas:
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


def _old_paper(c: Composer) -> tuple[Canvas, Colour]:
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
        _rule_paper(c, canvas, mix(paper, ink, 0.3))
    return canvas, ink


def _rule_paper(c: Composer, canvas: Canvas, colour: Colour) -> None:
    canvas.image[c.rng.randrange(20) :: c.rng.randint(16, 70)] = np.array(colour, np.uint8)
    if c.rng.happens(0.5):
        canvas.image[:, c.rng.randrange(60) :: c.rng.randint(30, 150)] = np.array(colour, np.uint8)


_OLD_HANDS = ("handwriting", "handwriting", "handwriting", "ordinary", "ordinary")
SHARES: dict[Callable[[Composer], Canvas], float] = {
    sign: 35,
    night_sign: 5,
    street: 14,
    labels: 7,
    notice: 9,
    page: 7,
    manuscript: 4,
    screen: 3,
    comic: 4,
    caption: 3,
    no_text: 9,
}
