"""Pixels of any mode and depth as 8-bit RGB."""

import numpy as np
from PIL import Image

from ..errors import InputError

_STRIP_PIXELS = 1 << 20
_WHITE, _GREY, _BLACK = 255, 128, 0
_LEAST_CONTRAST = 48
_NEGLIGIBLE_SHARE = 0.1
_WHITE_LEVELS = [2**bits - 1 for bits in (1, 8, 10, 12, 14, 16)]  # what scanners and cameras write
_OVERSHOOT = 1.1  # sharpening and resampling push floats a little above white
_MOST_SAMPLES = 1_000_000


def is_deep(image: Image.Image) -> bool:
    """Grey of more than 8 bits, which Pillow's own conversion would clip."""
    return image.mode.startswith(("I", "F"))


def rgb_pixels(image: Image.Image) -> np.ndarray:
    """(height, width, 3) uint8, with transparent parts on a ground that keeps the rest visible."""
    if is_deep(image):
        grey = np.asarray(image)
        image = Image.fromarray(to_8_bits(grey, white=white_level(grey)))
    elif image.has_transparency_data:
        image = _on_contrasting_ground(image if image.mode == "RGBA" else image.convert("RGBA"))
    # In strips, because Pillow makes two whole copies on the way to an array.
    width, height = image.size
    pixels = np.empty((height, width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(height, top + rows)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels


def to_8_bits(values: np.ndarray, white: float) -> np.ndarray:
    scaled = np.multiply(values, 255 / white, dtype=np.float32)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


def white_level(values: np.ndarray) -> float:
    """The value that stands for white: the top of the smallest usual range that holds the picture.

    Files do not state it reliably. A 12-bit scan is often saved as it is in a 16-bit file.
    """
    brightest = float(values.max())
    if not np.isfinite(brightest):
        raise InputError("the picture has values that are not finite.")
    if values.dtype.kind == "f":  # highlights may lie far above white, so the bulk of the values decides
        lit = values[values > 0]
        lit = lit[:: lit.size // _MOST_SAMPLES + 1]
        if brightest <= 1 or np.median(lit) < 2:
            return 1
        brightest = float(np.quantile(lit, 0.999)) / _OVERSHOOT
    return next((level for level in _WHITE_LEVELS if brightest <= level), brightest)


def deep_to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """uint16 pixels with any channels. Opacity has a range of its own."""
    if pixels.shape[2:] in ((2,), (4,)):
        return np.dstack([deep_to_8_bits(pixels[..., :-1]), deep_to_8_bits(pixels[..., -1])])
    return to_8_bits(pixels, white_level(pixels))


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    alpha = image.getchannel("A")
    most_opaque = int(np.flatnonzero(alpha.histogram())[-1])
    visible = alpha.point(lambda opacity: 255 * (2 * opacity > most_opaque))
    ground = _contrasting_level(np.array(image.convert("L").histogram(visible)))
    flat = Image.new("RGB", image.size, (ground,) * 3)
    flat.paste(image, mask=alpha)
    return flat


def _contrasting_level(histogram: np.ndarray) -> int:
    """White under dark pixels, black under light ones, and grey where either would hide some."""
    if not histogram.any():
        return _WHITE
    levels = np.arange(256)

    def share_hidden_by(ground: int) -> float:
        return histogram[abs(levels - ground) < _LEAST_CONTRAST].sum() / histogram.sum()

    opposite = _WHITE if np.average(levels, weights=histogram) < _GREY else _BLACK
    return _GREY if share_hidden_by(opposite) > share_hidden_by(_GREY) + _NEGLIGIBLE_SHARE else opposite
