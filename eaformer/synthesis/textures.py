"""Grey fields and colour fills. All are uint8, and a ``Shape`` is (height, width)."""

import math
from functools import cache

import cv2
import numpy as np

from .chance import Chance
from .colours import Colour

Shape = tuple[int, int]
_BANK_SIDE = 640


def solid(shape: Shape, colour: Colour) -> np.ndarray:
    image = np.empty((*shape, 3), np.uint8)
    cv2.rectangle(image, (0, 0), shape[::-1], colour, -1)  # ten times as fast as broadcasting
    return image


def colourise(field: np.ndarray, low: Colour, high: Colour) -> np.ndarray:
    channels = [
        cv2.convertScaleAbs(field, alpha=(b - a) / 255, beta=a) for a, b in zip(low, high, strict=True)
    ]
    return cv2.merge(channels)


def to_rgb(field: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(field, cv2.COLOR_GRAY2RGB)


def stretch(field: np.ndarray, low: float, high: float) -> np.ndarray:
    """Maps ``low`` to 0 and ``high`` to 255, clipping the rest."""
    gain = 255 / (high - low)
    return cv2.addWeighted(field, gain, field, 0, -low * gain)


def smooth_field(rng: Chance, shape: Shape, rows: int, columns: int) -> np.ndarray:
    """Random values on a coarse grid, interpolated."""
    grid: np.ndarray = np.frombuffer(rng.randbytes(rows * columns), np.uint8).reshape(rows, columns)
    if min(shape) > 32:  # cubic for a round look, linear for the bulk of the pixels
        grid = cv2.resize(grid, (columns * 6, rows * 6), interpolation=cv2.INTER_CUBIC)
    return cv2.resize(grid, shape[::-1])


def clouds(rng: Chance, shape: Shape, streaked: bool = False) -> np.ndarray:
    """Fractal noise about 128: stone, plaster and stains, or wood and brushed metal if ``streaked``."""
    bank = _cloud_bank(rng.choice((0.4, 0.9, 1.4)))
    zoom = rng.log_uniform(0.7, 3)
    extent = [side / zoom for side in shape]
    if streaked:
        extent[rng.randrange(2)] /= rng.uniform(8, 30)
    height, width = (min(_BANK_SIDE, math.ceil(side) + 1) for side in extent)
    y, x = rng.randint(0, _BANK_SIDE - height), rng.randint(0, _BANK_SIDE - width)
    return cv2.resize(bank[y : y + height, x : x + width], shape[::-1])


def grain(rng: Chance, shape: Shape) -> np.ndarray:
    """RGB noise with mean 128 and deviation 32."""
    bank = _grain_bank(rng.choice((0.1, 0.3, 1.0)), rng.happens(0.4))
    if max(shape) > _BANK_SIDE:
        bank = np.tile(bank, (shape[0] // _BANK_SIDE + 1, shape[1] // _BANK_SIDE + 1, 1))
    y, x = rng.randint(0, bank.shape[0] - shape[0]), rng.randint(0, bank.shape[1] - shape[1])
    return bank[y : y + shape[0], x : x + shape[1]]


def roughen(rng: Chance, image: np.ndarray, strength: float) -> np.ndarray:
    """Adds the mottle of a real surface."""
    mottle = to_rgb(clouds(rng, image.shape[:2], streaked=rng.happens(0.3)))
    return cv2.addWeighted(image, 1, mottle, strength, -128 * strength)


def soften(image: np.ndarray, sigma: float) -> np.ndarray:
    """Gaussian blur. A wide one is done on a smaller copy."""
    if sigma <= 3:
        side = 2 * math.ceil(2.2 * sigma) + 1
        return cv2.GaussianBlur(image, (side, side), sigma)
    height, width = image.shape[:2]
    half = cv2.resize(image, ((width + 1) // 2, (height + 1) // 2))
    return cv2.resize(soften(half, sigma / 2), (width, height))


@cache
def _cloud_bank(falloff: float) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal((_BANK_SIDE, _BANK_SIDE))
    frequency = np.hypot(np.fft.fftfreq(_BANK_SIDE)[:, None], np.fft.rfftfreq(_BANK_SIDE))
    field = np.fft.irfft2(np.fft.rfft2(noise) / (frequency + 0.004) ** falloff)
    return np.clip(128 + 45 * (field - field.mean()) / field.std(), 0, 255).astype(np.uint8)


@cache
def _grain_bank(colourfulness: float, clumped: bool) -> np.ndarray:
    noise: np.ndarray = np.random.default_rng(1).standard_normal((_BANK_SIDE, _BANK_SIDE, 4), np.float32)
    noise = noise[..., :3] * colourfulness + noise[..., 3:] * (1 - colourfulness)
    if clumped:
        noise = cv2.GaussianBlur(noise, (5, 5), 0.8)
    return np.clip(128.5 + 32 * noise / noise.std(), 0, 255).astype(np.uint8)
