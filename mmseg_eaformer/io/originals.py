"""Pictures with all that ``read_picture`` gives up: opacity, 16 bits and the colour profile."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFile

from ..errors import InputError
from .colour import is_deep, rgb_pixels
from .decoding import check_size, decoding, open_image
from .files import PathLike
from .orientation import as_displayed, orientation_of
from .pictures import list_page_frames


class Original(NamedTuple):
    pixels: np.ndarray  # as displayed: grey, RGB or RGBA, of uint8 or uint16
    icc_profile: bytes | None


def read_original(path: PathLike, page: int = 0) -> Original:
    frame = list_page_frames(path)[page]
    with open_image(path) as image, decoding(path):
        assert isinstance(image, ImageFile.ImageFile)
        image.seek(frame)
        check_size(*image.size)
        stores_deep_colour = not is_deep(image) and any(";16" in str(tile[3]) for tile in image.tile)
        is_deep_colour = stores_deep_colour and image.format in ("PNG", "TIFF") and image.mode != "CMYK"
        image.load()
        pixels = _own_pixels(image)
        if is_deep_colour:
            pixels = _with_low_bytes(pixels, path, frame)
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


def _with_low_bytes(high_bytes: np.ndarray, path: PathLike, frame: int) -> np.ndarray:
    """Pillow keeps only the high bytes of 16-bit colour. OpenCV keeps both, but misreads some TIFFs."""
    for page in cv2.imdecodemulti(
        np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED, range=(frame, frame + 1)
    )[1]:
        pixels = cv2.cvtColor(page, cv2.COLOR_BGR2RGBA if page.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
        pixels = np.ascontiguousarray(pixels[..., : high_bytes.shape[2]])
        if np.array_equal(pixels[..., :3] // 256, high_bytes[..., :3]):
            return pixels
    raise InputError("its 16-bit colours cannot be read exactly. Save it as a PNG.")
