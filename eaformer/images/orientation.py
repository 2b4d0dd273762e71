"""EXIF orientation: how a file's stored pixels are turned and mirrored for display."""

import struct

import cv2
import numpy as np
from PIL import ExifTags, Image

UPRIGHT = 1

# Orientation -> OpenCV's flip code, applied after the axes are swapped (5 to 8).
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def swaps_axes(orientation: int) -> bool:
    return orientation >= 5


def exif_of(image: Image.Image) -> Image.Exif:
    try:
        return image.getexif()
    except (SyntaxError, ValueError, struct.error):  # viewers show a picture whose EXIF block is damaged
        return Image.Exif()


def orientation_of(image: Image.Image) -> int:
    """1 to 8. Pillow turns a TIFF while loading it, so for a loaded picture this is what is left to do."""
    orientation = exif_of(image).get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else UPRIGHT


def as_displayed(stored: np.ndarray, orientation: int) -> np.ndarray:
    pixels = cv2.transpose(stored) if swaps_axes(orientation) else stored
    if orientation not in _FLIPS:
        return pixels
    return cv2.flip(pixels, _FLIPS[orientation], dst=None if pixels is stored else pixels)


def points_as_displayed(points: np.ndarray, orientation: int, shape: tuple[int, int]) -> np.ndarray:
    """Move (x, y) points as ``as_displayed`` moves pixels. ``shape`` is the displayed height and width."""
    x, y = points.T[::-1] if swaps_axes(orientation) else points.T
    flip = _FLIPS.get(orientation)
    height, width = shape
    return np.stack(
        [width - 1 - x if flip in (1, -1) else x, height - 1 - y if flip in (0, -1) else y], axis=1
    )
