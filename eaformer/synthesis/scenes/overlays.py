"""Text that software lays over a finished picture."""

import cv2
import numpy as np

from ..canvas import Canvas
from ..colours import BLACK, WHITE, any_colour, contrasting, luma, mix, paper_colour
from ..composer import Composer
from ..lettering import Look, Overlay
from ..placement import Pose
from ..textures import colourise, smooth_field, solid
from ..typesetting import stack

_SUBTITLE_YELLOW = (255, 235, 60)
_THICKEST_OUTLINE = 9  # pixels, at ordinary sizes of subtitle
_BUSIEST_GROUND = 35.0  # standard deviation, in levels, on which a watermark can still be read


def caption(c: Composer) -> Canvas:
    """Subtitles, a meme or a title, with an outline, a shadow or a glow."""
    rng = c.rng
    canvas, em = Canvas(_backdrop(c)), rng.log_uniform(14, c.side / 3.5 + 14)
    fill = rng.choice((WHITE, WHITE, WHITE, _SUBTITLE_YELLOW, any_colour(rng)))
    edge = BLACK if luma(fill) > 110 and rng.happens(0.8) else contrasting(rng, [fill], 110)
    effects = rng.weighted({"outline": 5, "outline shadow": 1.5, "shadow": 2, "glow": 2, "outline glow": 0.5})
    overlay = Overlay(fill, edge)
    if "outline" in effects:
        overlay.outline = rng.uniform(1, min(em / 4, max(_THICKEST_OUTLINE, em / 8)))
    if "shadow" in effects:
        throw = rng.uniform(1, 1 + em / 7)
        overlay.shadow = (throw * rng.choice((1, 1, 1, 0, -1)), throw)
        overlay.softness = rng.choice((0, throw * rng.uniform(0.3, 1)))
    if "glow" in effects:
        overlay.glow = em * rng.uniform(0.04, 0.18)
    if not overlay.outline:  # nothing else keeps the letters apart from a ground of their own colour
        canvas.image = cv2.addWeighted(canvas.image, 0.75, solid(c.shape, edge), 0.25, 0)
    block = c.heading(em, lines=rng.randint(1, 3), kind=rng.choice(("ordinary", "ordinary", None)))
    c.add(canvas, block, em, c.somewhere(0.3), Pose(), Look(overlay=overlay))
    return canvas


def watermark(c: Composer) -> Canvas:
    """Pale, translucent words, once or repeated."""
    rng = c.rng
    image = solid(c.shape, paper_colour(rng, aged=False)) if rng.happens(0.2) else _backdrop(c)
    mean, deviation = cv2.meanStdDev(image)
    ink = mix(WHITE if luma(mean.ravel().tolist()) < 160 else BLACK, any_colour(rng), rng.choice((0, 0, 0.2)))
    busyness = min(float(deviation.max()), _BUSIEST_GROUND)
    calm = busyness / max(1.0, float(deviation.max()))
    image = cv2.addWeighted(image, calm, solid(c.shape, mean.ravel().tolist()), 1 - calm, 0)
    # White on a white cloud would be labelled where nothing shows.
    image = np.minimum(image, 195) if luma(ink) > 128 else np.maximum(image, 70)
    opacity = rng.uniform(0.1, 0.3) + busyness / 130
    em = rng.log_uniform(16, c.side / 3 + 16)
    block = c.heading(em, kind="ordinary" if rng.happens(0.7) else None)
    if rng.happens(0.5):
        block = stack([block] * rng.randint(2, 4), em * rng.uniform(1, 3), 0.5)
    canvas, pose = Canvas(image), Pose(rng.choice((0, rng.uniform(-0.8, -0.3))))
    c.add(canvas, block, em, c.somewhere(0.25), pose, Look(overlay=Overlay(ink, opacity=opacity)))
    return canvas


def _backdrop(c: Composer) -> np.ndarray:
    if c.rng.happens(0.75):
        return c.backgrounds.scenery(c.rng, c.shape)
    return colourise(smooth_field(c.rng, c.shape, 2, 2), any_colour(c.rng), any_colour(c.rng))
