"""Small labels at any angle among lines drawn with the same pen, as on a plan or a technical drawing."""

from ..canvas import Canvas
from ..clutter import draw_line_art, draw_structure
from ..colours import BLACK, any_colour, mix, paper_colour
from ..composer import Composer
from ..lettering import Look
from ..placement import choose_pose
from ..textures import solid
from ..typesetting import set_line


def diagram(c: Composer) -> Canvas:
    rng = c.rng
    paper, ink = paper_colour(rng, aged=rng.happens(0.2)), mix(BLACK, any_colour(rng), rng.uniform(0, 0.45))
    if rng.happens(0.15):
        paper, ink = ink, paper
    image = solid(c.shape, paper)
    if rng.happens(0.4):
        draw_structure(rng, image, c.fonts)
        image = image // 3 + solid(c.shape, [2 * channel // 3 for channel in paper])
    fills = [mix(paper, any_colour(rng), 0.3) for _ in range(4)]
    for layer in range(rng.randint(1, 3)):
        pen = mix(ink, paper, rng.choice((0, rng.uniform(0, 0.6))))
        draw_line_art(rng, image, pen, [] if layer or rng.happens(0.3) else fills, thickest=2)
    canvas, em = Canvas(image), c.small_em(18) if rng.happens(0.7) else rng.uniform(5, 8)
    turned = rng.choice((0.05, 0.6))
    for _ in range(rng.randint(1, 2)):
        face = c.typeface(em, "ordinary", prose=True)
        face.case = rng.choice(("title", "title", "upper", "number"))
        for _ in range(rng.randint(2, 6)):
            block = set_line(rng, face, face.em * rng.uniform(1, 5))
            c.add(canvas, block, em, c.somewhere(), choose_pose(rng, 0.1, turned), Look(ink, unaided=True))
    return canvas
