"""Repeating things that are mistaken for text: bricks, windows, railings, hatching, fabric."""

import math

import cv2
import numpy as np

from .chance import Chance
from .fonts import FontLibrary
from .glyphs import cached_glyph
from .textures import Shape, smooth_field

_TILE = 48


def pattern(rng: Chance, shape: Shape, fonts: FontLibrary, period: float | None = None) -> np.ndarray:
    """A grey field of one random motif that repeats about every ``period`` pixels, seen at an angle."""
    common, rare = (_bars, _windows, _print, _maze, None), (_bricks, _dots, _plaid, _zigzag, _lattice)
    draw = rng.choice(2 * common + rare)
    tile = draw(rng) if draw else _motif(rng, fonts)
    period = period or rng.log_uniform(6, 90)
    size = (max(3, round(period)), max(3, round(period * rng.log_uniform(0.6, 1.6))))
    tile = cv2.resize(tile, size, interpolation=cv2.INTER_AREA)

    reach = math.hypot(*shape) * 0.65
    sheet = np.tile(tile, (int(2 * reach / size[1]) + 2, int(2 * reach / size[0]) + 2))
    angle = rng.uniform(0, math.pi) if rng.happens(0.3) else rng.gauss(0, 0.06)
    cos, sin = math.cos(angle), math.sin(angle)
    tilt = [rng.uniform(-0.2, 0.2) / reach for _ in range(2)]
    centred = np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, 1]])
    turned = np.array([[cos, -sin, 0], [sin, cos, 0], [*tilt, 1]])
    shifted = np.array([[1, 0, reach + rng.uniform(0, size[0])], [0, 1, reach], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(sheet, shifted @ turned @ centred, shape[::-1], flags=flags)


def draped(rng: Chance, field: np.ndarray) -> np.ndarray:
    """``field`` as it looks on cloth that hangs in folds."""
    height, width = field.shape
    coarse, depth = (height // 8 + 1, width // 8 + 1), rng.uniform(0.05, 0.25)
    grids = np.meshgrid(np.linspace(0, width, coarse[1]), np.linspace(0, height, coarse[0]))
    folds = (cv2.blur(smooth_field(rng, coarse, 3, 6).astype(np.float32), (5, 5)) - 128 for _ in grids)
    x, y = (
        cv2.resize((grid + depth * fold).astype(np.float32), (width, height))
        for grid, fold in zip(grids, folds, strict=True)
    )
    return cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _blank() -> np.ndarray:
    return np.zeros((_TILE, _TILE), np.uint8)


def _bars(rng: Chance) -> np.ndarray:
    tile, width = _blank(), rng.randint(3, 24)
    tile[:, :width] = 255
    tile[:, width : width + rng.randint(0, 6)] = 110
    return tile if rng.happens(0.6) else tile.T.copy()


def _bricks(rng: Chance) -> np.ndarray:
    tile, joint = _blank(), rng.randint(2, 4)
    tile[24:] = rng.randint(0, 70)
    tile[:joint] = tile[24 : 24 + joint] = tile[:24, :joint] = tile[24:, 24 : 24 + joint] = 255
    return tile


def _windows(rng: Chance) -> np.ndarray:
    tile, x, y = _blank(), rng.randint(4, 14), rng.randint(5, 14)
    tile[y - 2 : 2 - y, x - 2 : 2 - x] = rng.randint(0, 130)
    tile[y:-y, x:-x] = 255
    if rng.happens(0.7):
        tile[y:-y, 23:25] = 40
    for _ in range(rng.randint(0, 2)):
        bar = rng.randint(y, _TILE - y)
        tile[bar : bar + 2, x:-x] = 40
    return tile


def _dots(rng: Chance) -> np.ndarray:
    return cv2.circle(_blank(), (24, 24), rng.randint(7, 20), (255,), -1, cv2.LINE_AA)


def _plaid(rng: Chance) -> np.ndarray:
    threads = np.repeat(np.frombuffer(rng.randbytes(8), np.uint8) // 2, _TILE // 8)
    return threads[:, None] + threads


def _zigzag(rng: Chance) -> np.ndarray:
    rise = rng.randint(6, 18)
    points = np.array([(0, 24 + rise), (24, 24 - rise), (48, 24 + rise)], np.int32)
    return cv2.polylines(_blank(), [points], False, (255,), rng.randint(2, 10), cv2.LINE_AA)


def _lattice(rng: Chance) -> np.ndarray:
    tile, width = _blank(), rng.randint(2, 9)
    tile[:width] = tile[:, :width] = 255
    if rng.happens(0.4):
        cv2.ellipse(tile, (24, 24), (rng.randint(8, 22), 22), 0, 0, rng.choice((180, 270, 360)), (255,), 3)
    return tile


def _print(rng: Chance) -> np.ndarray:
    """A cloth's or a tile's ornament: strokes as bold as a letter's, but mirrored both ways."""
    quarter, width = np.zeros((_TILE // 2,) * 2, np.uint8), rng.randint(1, 3)
    for _ in range(rng.randint(2, 5)):
        reach = rng.randint(4, 40)
        points = np.array([(rng.randint(0, 24), rng.randint(0, 24)) for _ in range(3)], np.int32)
        if rng.happens(0.3):
            cv2.circle(quarter, (0, 0), reach * 2 // 3, (255,), width, cv2.LINE_AA)
        else:
            path = points if rng.happens(0.5) else np.array([(0, reach), (reach, 0)], np.int32)
            cv2.polylines(quarter, [path], False, (255,), width, cv2.LINE_AA)
    return np.pad(quarter, (0, _TILE // 2), mode="symmetric")


def _maze(rng: Chance) -> np.ndarray:
    """Frets and key patterns: short strokes that turn at random, as those of letters do."""
    cells, width = rng.randint(2, 4), rng.randint(2, 6)
    side = _TILE // 2
    paths = rng.choice(
        (
            [[(0, 0), (side, side)]],
            [[(0, side // 2), (side // 2, 0)], [(side // 2, side), (side, side // 2)]],
            [[(0, side // 2), (side // 2, side // 2), (side // 2, 0)]],
            [[(4, side), (4, 4), (side - 4, 4), (side - 4, side - 8), (side // 2, side - 8)]],
        )
    )
    cell = np.zeros((side, side), np.uint8)
    cv2.polylines(cell, list(np.array(paths, np.int32)), False, (255,), width, cv2.LINE_AA)
    return np.block([[np.rot90(cell, rng.randrange(4)) for _ in range(cells)] for _ in range(cells)])


def _motif(rng: Chance, fonts: FontLibrary) -> np.ndarray:
    path, character = fonts.pick_icon(rng)
    return np.pad(cached_glyph(path, 56, character).bitmap, rng.randint(1, 14))
