"""Where a flat block lands in the scene: a bend, then a turn and perspective."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from .chance import Chance
from .textures import Shape

_GRID_STEP = 4  # a bend is smooth, so it is computed at every fourth pixel


@dataclass(frozen=True)
class Pose:
    angle: float = 0.0  # radians
    slant: float = 0.0
    tilt: tuple[float, float] = (0.0, 0.0)  # change in depth from the block's centre to its corner
    arc: float = 0.0  # radians that the baseline turns through
    wave: float = 0.0  # height of a sine wave, as a share of the block's width
    phase: float = 0.0


def choose_pose(rng: Chance, curved: float = 0.0, turned: float = 0.1) -> Pose:
    """``curved`` and ``turned`` are the chances of a bend and of a free rotation."""
    angle = rng.gauss(0, rng.choice((0.01, 0.05, 0.2)))
    if rng.happens(turned):
        angle = rng.choice(
            (rng.uniform(-math.pi, math.pi), rng.uniform(-1, 1), angle + rng.sign() * math.pi / 2)
        )
    slant, tilt = 0.0, (0.0, 0.0)
    if rng.happens(0.45):
        slant, tilt = rng.gauss(0, 0.13), (rng.uniform(-0.22, 0.22), rng.uniform(-0.1, 0.1))
    if not rng.happens(curved):
        return Pose(angle, slant, tilt)
    if rng.happens(0.7):
        return Pose(angle, slant, tilt, arc=rng.sign() * rng.uniform(0.4, 2.8))
    return Pose(angle, slant, tilt, wave=rng.uniform(0.02, 0.07), phase=rng.uniform(0, 2 * math.pi))


class Placement:
    """Maps a block into ``box``, the part of the scene that it touches. Pixel centres are whole numbers."""

    def __init__(
        self,
        block: Shape,
        scene: Shape,
        centre: tuple[float, float],
        scale: float,
        pose: Pose,
        margin: int = 1,
    ) -> None:
        height, width = block
        self._pose, self._width, self.scale = pose, width, scale
        self._middle = np.array([(width - 1) / 2, (height - 1) / 2])
        # A radius below the block's height would fold its inner edge over.
        self._radius = math.copysign(max(width / abs(pose.arc), 1.3 * height), pose.arc) if pose.arc else 0.0
        self.curved = bool(pose.arc or pose.wave)
        cos, sin, reach = scale * math.cos(pose.angle), scale * math.sin(pose.angle), math.hypot(*block) / 2
        moved = np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]], [0, 0, 1]])
        tilted = np.array([[1, pose.slant, 0], [0, 1, 0], [pose.tilt[0] / reach, pose.tilt[1] / reach, 1]])
        self._matrix = moved @ tilted

        along = np.linspace(-1, width, 13) if self.curved else (-1, width)
        outline = self.to_scene(np.array([(x, y) for x in along for y in (-1, height)], float))
        (left, top), (right, bottom) = outline.min(axis=0) - margin, outline.max(axis=0) + margin + 1
        left, top = max(0, int(left)), max(0, int(top))
        right, bottom = max(left, min(scene[1], int(right))), max(top, min(scene[0], int(bottom)))
        self.box = (slice(top, bottom), slice(left, right))
        self.shape = (bottom - top, right - left)
        self._from_box = np.linalg.inv(self._matrix) @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
        self._map = self._bent_map() if self.curved and min(self.shape) else None

    def to_scene(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) points of the block, x then y."""
        points = points - self._middle
        x, y = points.T
        if self._radius:
            turn, distance = x / self._radius, self._radius - y
            points = np.stack([distance * np.sin(turn), self._radius - distance * np.cos(turn)], axis=1)
        elif self._pose.wave:
            points = np.stack([x, y + self._swell(x)], axis=1)
        return cv2.perspectiveTransform(points[None], self._matrix)[0]

    def turn(self, length: float) -> float:
        """Radians that this length of the baseline turns through on an arc."""
        return length / abs(self._radius) if self._radius else 0.0

    def warp(self, layer: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
        if self._map is not None:
            return cv2.remap(layer, self._map[0], self._map[1], interpolation)
        matrix = self._from_box.copy()
        matrix[:2] += self._middle[:, None] * matrix[2]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        if self._pose.tilt == (0, 0):
            return cv2.warpAffine(layer, matrix[:2], self.shape[::-1], flags=flags)
        return cv2.warpPerspective(layer, matrix, self.shape[::-1], flags=flags)

    def _swell(self, x: np.ndarray) -> np.ndarray:
        return self._pose.wave * self._width * np.sin(x * (6 / self._width) + self._pose.phase)

    def _bent_map(self) -> list[np.ndarray]:
        """For each pixel of the box, the x and y in the block that it shows."""
        step, (height, width) = _GRID_STEP, self.shape
        # One spare node on each side, because resizing does not extrapolate.
        rows, columns = (np.arange(-1, side // step + 2) * step + (step - 1) / 2 for side in self.shape)
        grid = np.stack(np.meshgrid(columns, rows), axis=-1).astype(np.float32)
        x, y = cv2.split(cv2.perspectiveTransform(grid, self._from_box))
        if self._radius:
            side = math.copysign(1, self._radius)
            inward = self._radius - y
            x, y = (
                self._radius * np.arctan2(side * x, side * inward),
                self._radius - side * np.hypot(x, inward),
            )
            y[np.abs(x) > 2.2 * abs(self._radius)] = 1e4  # the angle's jump must not sweep across the block
        else:
            y = y - self._swell(x)
        maps = (x + float(self._middle[0]), y + float(self._middle[1]))
        return [
            cv2.resize(m, None, fx=step, fy=step)[step : step + height, step : step + width] for m in maps
        ]
