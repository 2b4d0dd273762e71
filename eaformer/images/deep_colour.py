"""Colour of 16 bits a channel, of which Pillow keeps only the high bytes."""

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..files import PathLike
from .colour import is_deep


def is_deep_colour(image: Image.Image) -> bool:
    """Known only until the image is loaded."""
    if image.format not in ("PNG", "TIFF") or image.mode == "CMYK" or is_deep(image):
        return False
    return any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))


def with_low_bytes(high_bytes: np.ndarray, path: PathLike, frame: int) -> np.ndarray:
    """OpenCV keeps both bytes, but misreads some TIFFs, so its pixels must agree with Pillow's."""
    data = np.memmap(path, mode="r")
    for page in cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, range=(frame, frame + 1))[1]:
        pixels = cv2.cvtColor(page, cv2.COLOR_BGR2RGBA if page.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
        pixels = np.ascontiguousarray(pixels[..., : high_bytes.shape[2]])
        if np.array_equal(pixels[..., :3] // 256, high_bytes[..., :3]):
            return pixels
    raise InputError("its 16-bit colours cannot be read exactly. Save it as a PNG.")
