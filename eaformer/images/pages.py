"""One decoded picture, with what its file says about it."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..files import PathLike
from .colour import deep_to_8_bits, is_deep, rgb_pixels
from .decoding import check_size
from .deep_colour import is_deep_colour, with_low_bytes
from .orientation import UPRIGHT, as_displayed, orientation_of, swaps_axes
from .resolution import Dpi, dpi_of

_HIGH_BYTE_OF_14_BITS = 64  # what Pillow makes of their white


class Original(NamedTuple):
    """All that 8-bit RGB gives up: opacity, 16 bits and the colour profile."""

    pixels: np.ndarray  # as displayed: grey, RGB or RGBA, of uint8 or uint16
    icc_profile: bytes | None


class Page(NamedTuple):
    rgb: np.ndarray  # (height, width, 3) uint8, as displayed
    dpi: Dpi | None = None
    orientation: int = UPRIGHT  # the EXIF orientation that led here from the stored pixels
    original: Original | None = None  # only if asked for


def decode_page(
    image: Image.Image, path: PathLike | None, with_original: bool = False, stored: np.ndarray | None = None
) -> Page:
    """The image's current frame. ``stored`` is its RGB pixels, where another decoder has made them."""
    check_size(*image.size)
    # Loading makes Pillow forget the depth of colours and a TIFF's orientation. A HEIC is turned on opening.
    deep_source = path if is_deep_colour(image) else None
    turned = orientation_of(image) if image.format == "TIFF" else image.info.get("original_orientation")
    rgb = stored
    if rgb is None:
        image.load()
        rgb = rgb_pixels(image)

    own = None
    is_dim = deep_source is not None and _brightest_colour(image) <= _HIGH_BYTE_OF_14_BITS
    if with_original or is_dim:
        own = _own_pixels(image, rgb)
        if deep_source is not None:
            own = with_low_bytes(own, deep_source, image.tell())
        if is_dim:
            rgb = rgb_pixels(Image.fromarray(deep_to_8_bits(own)))

    orientation, dpi = orientation_of(image), dpi_of(image)
    if dpi and swaps_axes(turned or orientation):
        dpi = dpi[1], dpi[0]
    displayed, original = as_displayed(rgb, orientation), None
    if own is not None and with_original:
        original = Original(displayed if own is rgb else as_displayed(own, orientation), _profile(image, own))
    return Page(displayed, dpi, turned or orientation, original)


def decode_plain_jpeg(image: Image.Image, path: PathLike) -> np.ndarray | None:
    """The pixels that Pillow would give, in a fraction of its time. ``None`` leaves the file to Pillow."""
    if image.format not in ("JPEG", "MPO") or image.mode not in ("L", "RGB"):
        return None
    check_size(*image.size)
    bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    return None if bgr is None else cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB, dst=bgr)


def _brightest_colour(image: Image.Image) -> int:
    return int(np.array(image.getextrema())[:3].max())


def _own_pixels(image: Image.Image, rgb: np.ndarray) -> np.ndarray:
    if is_deep(image):
        grey = np.asarray(image)
        if grey.dtype.itemsize == 2 or (image.mode == "I" and image.format != "TIFF"):  # widened by Pillow
            return grey.astype(np.uint16)
    elif image.has_transparency_data:
        return np.array(image.convert("RGBA"))
    elif image.mode not in ("1", "L"):
        return rgb
    return np.ascontiguousarray(rgb[..., 0])


def _profile(image: Image.Image, pixels: np.ndarray) -> bytes | None:
    profile = image.info.get("icc_profile") or b""
    return profile if profile[16:20] == (b"GRAY" if pixels.ndim == 2 else b"RGB ") else None
