"""Pictures with all that ``read_picture`` gives up: opacity, 16 bits and the colour profile."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..files import PathLike
from .colour import is_deep, rgb_pixels
from .decoding import check_size
from .deep_colour import is_deep_colour, with_low_bytes
from .orientation import as_displayed, orientation_of
from .pictures import each_page


class Original(NamedTuple):
    pixels: np.ndarray  # as displayed: grey, RGB or RGBA, of uint8 or uint16
    icc_profile: bytes | None


def read_originals(path: PathLike) -> Iterator[Original]:
    """One for each of ``read_pages``."""
    return each_page(path, partial(_original, path))


def _original(path: PathLike, image: Image.Image) -> Original:
    check_size(*image.size)
    has_low_bytes = is_deep_colour(image)
    image.load()
    pixels = _own_pixels(image)
    if has_low_bytes:
        pixels = with_low_bytes(pixels, path, image.tell())
    pixels = as_displayed(pixels, orientation_of(image))
    profile = image.info.get("icc_profile") or b""
    suits = profile[16:20] == (b"GRAY" if pixels.ndim == 2 else b"RGB ")
    return Original(pixels, profile if suits else None)


def _own_pixels(image: Image.Image) -> np.ndarray:
    if is_deep(image):
        grey = np.asarray(image)
        fits = grey.dtype.itemsize == 2 or (image.format == "PNG")  # older Pillows widen a PNG to 32 bits
        return grey.astype(np.uint16) if fits else np.ascontiguousarray(rgb_pixels(image)[..., 0])
    if image.has_transparency_data:
        return np.array(image.convert("RGBA"))
    return np.array(image.convert("L")) if image.mode in ("1", "L") else rgb_pixels(image)
