"""Things with strokes and edges that are not text."""

import math

import cv2
import numpy as np

from .canvas import EVERYWHERE, Box, Canvas, blend
from .chance import Chance
from .colours import BLACK, Colour, any_colour, mix
from .fonts import FontLibrary
from .patterns import pattern
from .textures import Shape, colourise

_SHIFT = 4  # OpenCV takes points in sixteenths of a pixel


def random_box(rng: Chance, scene: Shape, least: float = 0.2) -> tuple[Box, Shape]:
    """A part of the scene whose sides are at least the share ``least`` of the scene's."""
    height, width = (max(1, int(side * rng.uniform(least, 1))) for side in scene)
    y, x = (
        min(max(0, rng.randint(-n // 2, side - n // 2)), side - n)
        for side, n in zip(scene, (height, width), strict=True)
    )
    return (slice(y, y + height), slice(x, x + width)), (height, width)


def _fixed(points: np.ndarray) -> np.ndarray:
    return (points * 2**_SHIFT).astype(np.int32)


def _curve(rng: Chance, x: float, y: float, size: float, closed: bool) -> np.ndarray:
    t = np.linspace(0, 2 * math.pi, 36)
    if closed:
        radius = size * (
            1 + rng.uniform(0, 0.3) * np.sin(rng.choice((1, 2, 3, 5, 9)) * t + rng.uniform(0, 6))
        )
        return np.stack([x + radius * np.cos(t), y + radius * np.sin(t) * rng.uniform(0.5, 1.3)], axis=1)
    heading = rng.uniform(0, 7) + rng.gauss(0, 0.3) * t + rng.uniform(0, 1) * np.sin(t * rng.uniform(0.5, 3))
    return np.cumsum(np.stack([np.cos(heading), np.sin(heading)], axis=1) * size / 12, axis=0) + np.array(
        [x, y]
    )


def draw_line_art(
    rng: Chance, image: np.ndarray, ink: Colour, fills: list[Colour], thickest: int = 5
) -> None:
    """Outlined blobs, with features and hatching on them, as in a cartoon or an engraving."""
    height, width = image.shape[:2]
    pen = min(rng.choice((1, 1, 1, 2, 2, 3, 5)), thickest)
    for _ in range(rng.randint(2, 5)):
        x, y, size = (
            rng.uniform(0, width),
            rng.uniform(0, height),
            rng.log_uniform(0.06, 0.4) * max(width, height),
        )
        body = [_fixed(_curve(rng, x, y, size, closed=True))]
        if fills:
            cv2.fillPoly(image, body, rng.choice(fills), cv2.LINE_8, _SHIFT)
        cv2.polylines(image, body, True, ink, pen, cv2.LINE_AA, _SHIFT)
        for _ in range(rng.randint(1, 4)):
            closed = rng.happens(0.35)
            at = (x + rng.gauss(0, size / 2), y + rng.gauss(0, size / 2))
            feature = _curve(
                rng, *at, size * (rng.uniform(0.05, 0.25) if closed else rng.uniform(0.2, 1)), closed
            )
            if closed and rng.happens(0.4):
                cv2.fillPoly(image, [_fixed(feature)], ink, cv2.LINE_AA, _SHIFT)
            else:
                cv2.polylines(
                    image, [_fixed(feature[::2])], closed, ink, rng.randint(1, pen), cv2.LINE_AA, _SHIFT
                )
        if rng.happens(0.5):
            roots = _curve(rng, x, y, size, closed=False)[:: rng.randint(1, 3)]
            tips = roots + np.array([rng.gauss(0, size / 3), rng.gauss(0, size / 3)])
            cv2.polylines(
                image, list(_fixed(np.stack([roots, tips], axis=1))), False, ink, 1, cv2.LINE_AA, _SHIFT
            )


def draw_structure(rng: Chance, image: np.ndarray, fonts: FontLibrary) -> None:
    """A patch of wall, railing or cloth, or the beams and edges of a shop front."""
    if rng.happens(0.45):
        box, shape = random_box(rng, image.shape[:2])
        field = pattern(rng, shape, fonts)
        if rng.happens(0.5):
            blend(image[box], field, any_colour(rng))
        else:
            image[box] = colourise(field, any_colour(rng), any_colour(rng))
        return
    height, width = image.shape[:2]
    lean = rng.gauss(0, 0.1)
    for _ in range(rng.randint(1, 4)):
        angle = lean + rng.choice((0, 0, math.pi / 2))
        along, across = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        middle = np.array([rng.uniform(0, width), rng.uniform(0, height)])
        along, across = along * max(height, width) * rng.uniform(0.15, 1.5), across * rng.log_uniform(0.7, 25)
        beam = middle + np.array([along + across, along - across, -along - across, across - along])
        colour = any_colour(rng)
        cv2.fillConvexPoly(image, _fixed(beam + 1.5), mix(colour, BLACK, 0.6), cv2.LINE_AA, _SHIFT)
        cv2.fillConvexPoly(image, _fixed(beam), colour, cv2.LINE_AA, _SHIFT)


def draw_obstacle(rng: Chance, canvas: Canvas) -> None:
    """A wire, branch or pole in front of everything."""
    height, width = canvas.shape
    coverage = np.zeros(canvas.shape, np.uint8)
    for _ in range(rng.randint(1, 3)):
        path = _curve(rng, rng.uniform(0, width), rng.uniform(0, height), max(canvas.shape) / 2, closed=False)
        if rng.happens(0.6):
            path = np.stack([5 * path[0] - 4 * path[-1], 5 * path[-1] - 4 * path[0]])
        cv2.polylines(
            coverage, [_fixed(path)], False, (255,), int(rng.log_uniform(1, 12)), cv2.LINE_AA, _SHIFT
        )
    canvas.cover(EVERYWHERE, coverage, mix(any_colour(rng), BLACK, 0.5))
