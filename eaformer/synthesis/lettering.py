"""How letters are painted: their fill, which is text, and the effects around it, which are not."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from .backgrounds import Backgrounds
from .canvas import at_least, blend, difference
from .chance import Chance
from .colours import BLACK, WHITE, Colour, any_colour, contrast, contrasting, luma, mix
from .textures import clouds, colourise, roughen, smooth_field, soften, solid, stretch, to_rgb

_LEAST_VISIBLE = 30  # difference from the ground, in the channel where it is greatest
_CALM = 12.0  # the deviation of a ground on which letters of any clear colour can be read


@dataclass
class Overlay:
    """Lettering as software draws it, with every size in pixels."""

    fill: Colour
    edge: Colour = BLACK  # of outline, shadow and glow
    outline: float = 0.0
    shadow: tuple[float, float] | None = None  # its offset
    softness: float = 0.0  # of the shadow
    glow: float = 0.0
    opacity: float = 1.0


@dataclass
class Look:
    colour: Colour | None = None  # None for any that stands out
    fancy: float = 0.0  # scales the chance of every effect
    outlined: bool = False
    dotted: bool = False  # made of lamps
    glow: Colour | None = None
    wear: float = 0.0  # how much the ink fades in patches, up to 1
    embossed: bool = False
    unaided: bool = False  # the scene has seen to it that ``colour`` shows, so a busy ground is left as it is
    overlay: Overlay | None = None  # takes the place of all the above

    @property
    def has_effects(self) -> bool:
        return bool(self.fancy or self.outlined or self.glow or self.embossed or self.overlay)


class Brush:
    """Paints the same effects into several pictures, each through its own channel of the coverage.

    The first gets letters and ornaments. The second, the picture without text, gets the ornaments alone.
    """

    def __init__(self, pictures: list[np.ndarray]) -> None:
        self.pictures = pictures

    def __call__(self, coverage: np.ndarray, paint: np.ndarray | Colour, opacity: float = 1.0) -> None:
        for picture, channel in zip(self.pictures, cv2.split(coverage), strict=True):
            blend(picture, channel, paint, opacity)


def paint_letters(
    rng: Chance,
    brush: Brush,
    coverage: np.ndarray,
    em: float,
    look: Look,
    backgrounds: Backgrounds,
    letter_tones: np.ndarray | None = None,
) -> float:
    """Paints ``coverage`` and returns its contrast.

    ``letter_tones`` is a grey field with one random value for each letter or line.
    """
    image, whole = brush.pictures[0], cv2.extractChannel(coverage, 0)
    core = at_least(whole, 48)
    mean, deviation = cv2.meanStdDev(image, mask=core)
    ground, busyness = tuple(mean.ravel().tolist()), float(deviation.max())
    if look.overlay is not None:
        return _paint_overlay(brush, coverage, look.overlay, ground)
    if look.unaided:
        busyness = min(busyness, _CALM)
    plain = em > 22 and busyness < 9 and not (look.colour or look.outlined)
    if look.embossed or (plain and rng.happens(0.08 * look.fancy)):
        return _paint_embossed(rng, brush, coverage, em)
    colour = look.colour
    if colour is None or contrast(colour, ground) < 28 + busyness:
        colour = _ink_for(rng, ground, busyness, em)
    fancy = look.fancy if em > 15 else 0.0
    if contrast(colour, ground) < 50:  # beside a faint fill, its shadow would pass for the letter
        fancy *= 0.25
    fill = _fill(rng, whole, em, colour, ground, fancy, backgrounds, letter_tones)

    outlined = look.outlined or rng.happens(0.22 * fancy)
    if outlined and em > 22 and busyness < 14 and rng.happens(0.12):  # only outline and depth show them
        return _paint_open_faced(rng, brush, coverage, em, colour, ground)
    if busyness > 14 and em < 24:  # small strokes would drown in a busy ground, so calm it
        brush(soften(_grown(at_least(coverage, 48), 3), 2), ground, opacity=min(0.9, 1.15 - 14 / busyness))
    if busyness > _CALM or fancy:
        lost = _share_lost(image, fill, core, min(_LEAST_VISIBLE, contrast(colour, ground) / 2))
        if lost > 0.04 and em > 11:
            outlined = True
        elif lost > 0.04:
            brush(_grown(coverage, 3), contrasting(rng, [colour], 110), opacity=0.8)
    body = _grown(coverage, max(1.0, em * rng.log_uniform(0.015, 0.11))) if outlined else coverage
    if outlined and rng.happens(0.25 * fancy):
        brush(_grown(body, max(1.0, em * rng.uniform(0.02, 0.05))), any_colour(rng))
    if look.glow is not None:
        for reach, opacity in (
            (rng.uniform(0.12, 0.3), rng.uniform(0.2, 0.7)),
            (rng.uniform(0.02, 0.06), 0.8),
        ):
            brush(cv2.convertScaleAbs(soften(body, em * reach), alpha=2), look.glow, opacity)
    elif rng.happens(0.5 * fancy):
        _paint_depth(rng, brush, body, em, colour, ground)
    if outlined:
        brush(body, contrasting(rng, [colour], 100))

    wear = look.wear or (rng.uniform(0.3, 0.7) if rng.happens(0.12 * fancy) else 0)
    wear = min(wear, 1 - 26 / max(26, contrast(colour, ground)))
    if wear:
        patches = stretch(clouds(rng, whole.shape), rng.uniform(80, 140), rng.uniform(170, 220))
        patches = cv2.merge([patches] * len(brush.pictures))
        coverage = cv2.subtract(coverage, cv2.multiply(coverage, patches, scale=wear / 255))
    brush(coverage, fill)
    return min(contrast(colour, ground), 255 if letter_tones is None else 60) * (1 - wear)


def _paint_overlay(brush: Brush, coverage: np.ndarray, overlay: Overlay, ground: Colour) -> float:
    body = _grown(coverage, overlay.outline) if overlay.outline else coverage
    if overlay.glow:
        brush(cv2.convertScaleAbs(soften(body, overlay.glow), alpha=2.5), overlay.edge)
    if overlay.shadow:
        shadow = _shifted(body, *overlay.shadow)
        brush(soften(shadow, overlay.softness) if overlay.softness else shadow, overlay.edge, 0.9)
    if overlay.outline:
        brush(body, overlay.edge)
    brush(coverage, overlay.fill, overlay.opacity)
    return contrast(overlay.fill, overlay.edge if overlay.outline else ground) * overlay.opacity


def _paint_embossed(rng: Chance, brush: Brush, coverage: np.ndarray, em: float) -> float:
    """Raised or engraved in the ground itself, so that little but their lit and shaded rims shows."""
    relief, angle = soften(coverage, max(0.7, em * rng.uniform(0.008, 0.025))), rng.uniform(0, 2 * math.pi)
    reach = max(1, em * rng.uniform(0.012, 0.03))
    x, y, gain = reach * math.cos(angle), reach * math.sin(angle), rng.uniform(0.6, 1.3)
    towards, away = _shifted(relief, x, y), _shifted(relief, -x, -y)
    brush(coverage, rng.choice((BLACK, WHITE)), rng.uniform(0.04, 0.22))
    brush(cv2.subtract(towards, away), BLACK, 0.75 * gain)
    brush(cv2.subtract(away, towards), WHITE, 0.6 * gain)
    return 35 * gain


def _paint_open_faced(
    rng: Chance, brush: Brush, coverage: np.ndarray, em: float, ink: Colour, ground: Colour
) -> float:
    body, depth = _grown(coverage, max(1.0, em * rng.uniform(0.015, 0.04))), em * rng.uniform(0.03, 0.08)
    x, y = rng.sign() * depth, depth * rng.uniform(0.4, 1)
    for share in (0, 0.33, 0.67, 1):
        brush(_shifted(body, x * share, y * share), ink)
    brush(coverage, ground)
    return contrast(ink, ground)


def _ink_for(rng: Chance, ground: Colour, busyness: float, em: float) -> Colour:
    """A colour that can be read on ``ground``, whose deviation is ``busyness``. Now and then it is faint."""
    least = min(125, rng.uniform(35 if em > 14 else 55, 110) + busyness)
    colour = contrasting(rng, [ground], least)
    brightness_gap = abs(luma(colour) - luma(ground))
    if em < 13 and brightness_gap < 45:  # thin strokes lose their hue to JPEG
        return mix(colour, BLACK if luma(ground) > 128 else WHITE, 0.7)
    if busyness < 10 and brightness_gap > 45 and rng.happens(0.13):
        faint = (rng.uniform(18, 42) if em > 28 else rng.uniform(32, 52)) + 2 * busyness
        return mix(ground, colour, min(1, faint / brightness_gap))
    return colour


def _share_lost(image: np.ndarray, fill: np.ndarray, core: np.ndarray, least: float) -> float:
    """The share of the letters that would have the colour of what lies behind them."""
    lost = core & ~at_least(difference(image, fill), least)
    return cv2.countNonZero(lost) / max(1, cv2.countNonZero(core))


def _fill(
    rng: Chance,
    coverage: np.ndarray,
    em: float,
    colour: Colour,
    ground: Colour,
    fancy: float,
    backgrounds: Backgrounds,
    letter_tones: np.ndarray | None,
) -> np.ndarray:
    shape = coverage.shape
    if letter_tones is not None:
        opposite = BLACK if luma(colour) > luma(ground) else WHITE
        palette = [colour, *(contrasting(rng, [ground], 50) for _ in range(3))]
        if contrast(opposite, ground) > 45:  # dark letters beside light ones
            palette[1] = opposite
        return cv2.LUT(to_rgb(letter_tones), np.repeat(np.array(palette, np.uint8), 64, axis=0)[:, None])
    if not rng.happens(0.55 * fancy):
        return solid(shape, colour)
    # The second colour lies on the same side of the ground, so that no blend of the two vanishes.
    away = WHITE if luma(colour) > luma(ground) else BLACK
    second = rng.choice((mix(colour, away, 0.7), mix(colour, ground, 0.5), mix(any_colour(rng), away, 0.45)))
    kind = rng.weighted({"gradient": 3, "metal": 2, "rough": 2, "picture": 1.3, "bevel": 2.5, "inline": 1})
    if kind == "gradient":
        return colourise(stretch(smooth_field(rng, shape, 3, rng.randint(1, 3)), 50, 200), colour, second)
    if kind == "metal":
        bands = smooth_field(rng, shape, 2 + int(5 * shape[0] / em), 1 + int(shape[1] / em))
        return colourise(bands, mix(colour, ground, 0.4), mix(colour, away, 0.7))
    if kind == "rough":
        return roughen(rng, solid(shape, colour), rng.uniform(0.2, 0.8))
    if kind == "picture":
        share = rng.uniform(0.25, 0.65)
        picture = (
            backgrounds.scenery(rng, shape) if rng.happens(0.5) else backgrounds.patterned(rng, shape, 1)
        )
        return cv2.addWeighted(solid(shape, colour), 1 - share, picture, share, 0)
    relief = soften(coverage, max(0.8, em * rng.uniform(0.01, 0.04)))
    if kind == "inline":  # a tube's bright core, or a stripe along the stroke
        return colourise(stretch(relief, rng.uniform(150, 215), 240), colour, second)
    light = _shifted(relief, rng.sign() * max(1, em * 0.015), rng.sign() * max(1, em * 0.015))
    gain = rng.uniform(0.6, 1.6) * min(1, contrast(colour, ground) / 110)
    slope = to_rgb(cv2.addWeighted(relief, gain, light, -gain, 128))
    return cv2.addWeighted(solid(shape, colour), 1, slope, 1, -128)


def _paint_depth(
    rng: Chance, brush: Brush, body: np.ndarray, em: float, colour: Colour, ground: Colour
) -> None:
    """A glow, a shadow or the sides of solid letters."""
    kind = rng.weighted({"shadow": 4, "sides": 4, "glow": 4 if luma(colour) > luma(ground) + 60 else 0.5})
    if kind == "glow":
        halo = cv2.convertScaleAbs(soften(body, em * rng.uniform(0.04, 0.2)), alpha=rng.uniform(1, 2.2))
        tint = mix(contrasting(rng, [colour], 70), colour, rng.uniform(0, 0.4))
        brush(halo, mix(colour, ground, 0.45) if rng.happens(0.4) else tint, rng.uniform(0.6, 1))
        return
    angle = rng.uniform(0, 2 * math.pi) if rng.happens(0.5) else rng.uniform(0.4, 2.7)
    depth = max(1.5, em * rng.uniform(0.025, 0.12))
    x, y = depth * math.cos(angle), depth * math.sin(angle)
    if kind == "shadow":
        throw = rng.choice((1, 1, 1, 2))  # letters on stand-offs throw their shadows far
        shadow = _shifted(body, x * throw, y * throw)
        if rng.happens(0.65):
            shadow = soften(shadow, depth * rng.uniform(0.2, 0.8))
        brush(shadow, BLACK, rng.uniform(0.3, 0.9 if luma(colour) > 90 else 0.45))
        return
    sides, reached = body, 0.0
    while reached < 1:  # each pass doubles the depth
        step = min(max(reached, 1 / depth), 1.001 - reached)
        sides = cv2.max(sides, _shifted(sides, x * step, y * step))
        reached += step
    if rng.happens(0.4):
        brush(soften(_shifted(sides, x / 2, depth / 2), depth / 2), BLACK, rng.uniform(0.2, 0.5))
    shade = mix(colour, BLACK, rng.uniform(0.4, 0.75))
    if contrast(shade, colour) < 40 or rng.happens(0.3):
        shade = contrasting(rng, [colour], 60)
    lit = mix(shade, colour, 0.25)
    brush(sides, colourise(smooth_field(rng, body.shape[:2], 4, 6), shade, lit))


def _shifted(layer: np.ndarray, x: float, y: float) -> np.ndarray:
    return cv2.warpAffine(layer, np.array([[1, 0, x], [0, 1, y]], float), layer.shape[1::-1])


def _grown(coverage: np.ndarray, radius: float) -> np.ndarray:
    if radius < 3.5:
        return cv2.dilate(
            coverage, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)
        )
    outsides = cv2.split(~at_least(coverage, 100))
    distance = cv2.merge([cv2.distanceTransform(outside, cv2.DIST_L2, 5) for outside in outsides])
    return ~cv2.convertScaleAbs(np.clip(distance - radius, 0, 2), alpha=200)
