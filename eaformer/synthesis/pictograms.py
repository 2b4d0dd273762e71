"""Marks that are drawn like letters and are not: icons, arrows, rings, badges and clip art."""

import math

import cv2
import numpy as np

from ..files import PathLike
from ..images.colour import to_8_bits
from ..images.originals import read_originals
from .canvas import blend
from .chance import Chance
from .folders import PictureFolder
from .fonts import FontLibrary
from .glyphs import cached_glyph, master_size
from .textures import stretch
from .typesetting import rescale, stamp


class Pictograms:
    """``drawings`` is a folder of clip art, best with transparent grounds."""

    def __init__(self, fonts: FontLibrary, drawings: PathLike | None = None) -> None:
        self._fonts = fonts
        self.drawings = PictureFolder(drawings, "drawing", _read_rgba)

    def mark(self, rng: Chance, side: float) -> np.ndarray:
        """Coverage of a pictogram in one colour, whose longer side is ``side`` pixels."""
        if rng.happens(0.28):
            return self._badge(rng, side)
        return self._figure(rng, side)

    def paste_drawing(self, rng: Chance, image: np.ndarray, grey: bool = False) -> None:
        """Lays a drawing anywhere on ``image``, in its own colours. It needs ``drawings``."""
        drawing, (height, width) = self.drawings.pick(rng), image.shape[:2]
        zoom = min(rng.log_uniform(0.2, 1.8) * max(height, width) / max(drawing.shape), 3)
        if zoom < 0.7:
            drawing, zoom = rescale(drawing, zoom, zoom), 1
        middle = drawing.shape[1] / 2, drawing.shape[0] / 2
        matrix = cv2.getRotationMatrix2D(middle, rng.gauss(0, rng.choice((2, 40))), zoom)
        matrix[:, 2] += rng.uniform(0, width) - middle[0], rng.uniform(0, height) - middle[1]
        *colours, alpha = cv2.split(cv2.warpAffine(drawing, matrix, (width, height)))
        blend(image, alpha, cv2.merge([colours[1]] * 3 if grey else rng.sample(colours, 3)))

    def _figure(self, rng: Chance, side: float) -> np.ndarray:
        if self.drawings and side > 18 and rng.happens(0.4):
            bitmap = _inked(rng, self.drawings.pick(rng))
        elif rng.happens(0.2):
            bitmap = _arrow(rng)
        else:
            path, character = self._fonts.pick_icon(rng)
            bitmap = cached_glyph(path, master_size(side), character).bitmap
        scale = side / max(bitmap.shape)
        return rescale(bitmap, scale, scale)

    def _badge(self, rng: Chance, side: float) -> np.ndarray:
        """A ring, a frame or a plate. Only a round one with nothing in it could pass for a letter."""
        size, corners = max(64, int(side)), rng.choice((48, 48, 48, 4, 4, 3, 6))
        turn = rng.choice((0.5, 0.5, 0.5, 0)) if corners != 3 else rng.choice((0.25, 0.75, 0))
        line = rng.uniform(0.06, 0.3) if rng.happens(0.6) else 1
        badge = cv2.subtract(_polygon(size, corners, turn, 1), _polygon(size, corners, turn, 1 - line))
        content = rng.weighted({"figure": 7, "rings": 1, "nothing": 2 if corners != 48 or line == 1 else 0.7})
        inner = np.zeros_like(badge)
        if content == "figure":
            figure = self._figure(rng, size * rng.uniform(0.4, 0.68))
            stamp(inner, figure, (size - figure.shape[1]) // 2, (size - figure.shape[0]) // 2)
        elif content == "rings":
            for radius in np.linspace(0, 0.8, rng.randint(3, 7))[1:-1]:
                inner = cv2.absdiff(inner, _polygon(size, corners, turn, radius))
        badge = cv2.absdiff(badge, inner)
        if corners == 48 and line < 1 and rng.happens(0.3):  # the bar of a ban
            near, far = int(size * 0.2), int(size * 0.8)
            cv2.line(badge, (near, near), (far, far), (255,), max(2, int(size * line / 2.5)), cv2.LINE_AA)
        return rescale(badge, side / size, side / size * rng.choice((1, 1, rng.uniform(0.6, 1))))


def _read_rgba(path: PathLike) -> np.ndarray:
    pixels = next(read_originals(path)).pixels
    pixels = to_8_bits(pixels, white=np.iinfo(pixels.dtype).max)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGBA if pixels.ndim == 2 else cv2.COLOR_RGB2RGBA)


def _polygon(size: int, corners: int, turn: float, radius: float) -> np.ndarray:
    plate = np.zeros((size, size), np.uint8)
    if radius > 0:
        angles = (np.arange(corners) + turn) * 2 * math.pi / corners
        points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        points *= radius * (size / 2 - 1) / np.abs(points).max()
        cv2.fillConvexPoly(plate, ((points + size / 2 - 0.5) * 16).astype(np.int32), (255,), cv2.LINE_AA, 4)
    return plate


def _inked(rng: Chance, drawing: np.ndarray) -> np.ndarray:
    """A drawing as a print in one colour: its dark parts, or its whole shape."""
    alpha = cv2.extractChannel(drawing, 3)
    dark = stretch(cv2.cvtColor(drawing, cv2.COLOR_RGBA2GRAY), 145, 85)
    lines = cv2.min(alpha, dark)
    return lines if cv2.mean(lines)[0] > 20 and rng.happens(0.8) else alpha


def _arrow(rng: Chance) -> np.ndarray:
    shaft, neck, head = rng.randint(4, 20), rng.randint(55, 90), rng.randint(24, 44)
    upper = [(5, 50 - shaft), (neck, 50 - shaft), (neck - rng.choice((0, 14)), 50 - head)]
    outline = np.array([*upper, (122, 50), *[(x, 100 - y) for x, y in reversed(upper)]], np.int32)
    bitmap, pen = np.zeros((101, 128), np.uint8), rng.randint(4, 10)
    kind = rng.weighted({"solid": 5, "outline": 2, "lines": 3})
    if kind == "solid":
        cv2.fillPoly(bitmap, [outline], (255,), cv2.LINE_AA)
    else:
        paths = [outline] if kind == "outline" else [outline[2:5], np.array([(5, 50), (122, 50)], np.int32)]
        cv2.polylines(bitmap, paths, kind == "outline", (255,), pen, cv2.LINE_AA)
    return np.ascontiguousarray(np.rot90(bitmap, rng.randrange(4)))
