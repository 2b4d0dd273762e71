"""Colours as RGB tuples, and how well two of them are told apart."""

import colorsys
from collections.abc import Sequence

from .chance import Chance

Colour = Sequence[float]
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)


def luma(colour: Colour) -> float:
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]


def mix(first: Colour, second: Colour, share_of_second: float) -> Colour:
    return tuple(a + (b - a) * share_of_second for a, b in zip(first, second, strict=True))


def contrast(first: Colour, second: Colour) -> float:
    """Hue counts for less than brightness, because cameras and JPEG blur it."""
    hue_gap = max(abs(a - b) for a, b in zip(first, second, strict=True))
    return max(abs(luma(first) - luma(second)), 0.45 * hue_gap)


def any_colour(rng: Chance) -> Colour:
    """Whites, blacks and dull colours as well as pure ones, as on real signs."""
    hue = rng.choice((0.0, 0.0, 0.07, 0.13, 0.38, 0.6, 0.62, rng.random(), rng.random())) + rng.gauss(0, 0.02)
    kind = rng.random()
    if kind < 0.25:
        saturation, value = rng.uniform(0, 0.15), rng.uniform(0.72, 1)
    elif kind < 0.42:
        saturation, value = rng.uniform(0, 0.5), rng.uniform(0.02, 0.25)
    elif kind < 0.63:
        saturation, value = rng.uniform(0, 0.45), rng.uniform(0.3, 0.9)
    else:
        saturation, value = rng.uniform(0.5, 1), rng.uniform(0.5, 1)
    return tuple(255 * channel for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def contrasting(rng: Chance, others: Sequence[Colour], least: float) -> Colour:
    """A colour that stands out from all ``others`` by ``least``, or else as far as black or white can."""
    for _ in range(12):
        colour = any_colour(rng)
        if all(contrast(colour, other) >= least for other in others):
            return colour
    return max((BLACK, WHITE), key=lambda colour: min(contrast(colour, other) for other in others))


def lamp_colour(rng: Chance) -> Colour:
    return tuple(255 * channel for channel in colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.6, 1), 1))


def paper_colour(rng: Chance, aged: bool) -> Colour:
    level = rng.uniform(165, 255)
    yellowing = rng.uniform(0, 0.33) if aged else rng.uniform(-0.04, 0.1)
    return (level, min(255, level * (1 - 0.4 * yellowing)), min(255, level * (1 - yellowing)))
