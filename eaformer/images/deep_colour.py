"""Colour of 16 bits a channel, of which Pillow keeps only the high bytes."""

import re

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..files import PathLike
from .colour import is_deep

_SIXTEEN_BITS = re.compile(r";16|'RGB', 65535")  # in a decoder's arguments; the second is a PPM's


def is_deep_colour(image: Image.Image) -> bool:
    """Known only until the image is loaded."""
    if image.format not in ("PNG", "PPM", "TIFF") or image.mode == "CMYK" or is_deep(image):
        return False
    return any(_SIXTEEN_BITS.search(str(tile[3])) for tile in getattr(image, "tile", ()))


def with_low_bytes(high_bytes: np.ndarray, path: PathLike, frame: int) -> np.ndarray:
    """OpenCV keeps both bytes, but misreads some TIFFs, so its pixels must agree with Pillow's."""
    data = np.memmap(path, mode="r")
    for page in cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, range=(frame, frame + 1))[1]:
        pixels = cv2.cvtColor(page, cv2.COLOR_BGR2RGBA if page.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
        pixels = np.ascontiguousarray(pixels[..., : high_bytes.shape[2]])
        ours, pillows = (pixels[..., :3] // 256).astype(np.uint8), high_bytes[..., :3]
        if ours.shape == pillows.shape and cv2.absdiff(ours, pillows).max() <= 1:  # Pillow rounds a PPM
            return pixels
    raise InputError("its 16-bit colours cannot be read exactly. Save it as a PNG.")
