"""Pictures as (height, width, 3) uint8 RGB arrays, the way a viewer displays them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..files import PathLike, find_files
from .colour import deep_to_8_bits, rgb_pixels, to_8_bits
from .decoding import MAX_PIXELS, check_size, decoding
from .documents import open_document
from .formats import PICTURE_SUFFIXES
from .pages import decode_page

__all__ = [
    "MAX_PIXELS",
    "PICTURE_SUFFIXES",
    "count_pages",
    "encode_png",
    "find_pictures",
    "read_pages",
    "read_picture",
    "read_picture_and_orientation",
    "to_rgb",
]


def find_pictures(folder: PathLike) -> list[Path]:
    """The pictures in a folder and its subfolders, sorted, without hidden files and folders."""
    return find_files(folder, PICTURE_SUFFIXES)


def read_picture(path: PathLike) -> np.ndarray:
    """The picture, or the first page of several."""
    return read_picture_and_orientation(path)[0]


def read_picture_and_orientation(path: PathLike) -> tuple[np.ndarray, int]:
    """The picture as displayed, and the EXIF orientation that led there from the stored pixels."""
    with open_document(path) as document:
        page = document.read(0)
    return page.rgb, page.orientation


def read_pages(path: PathLike) -> Iterator[np.ndarray]:
    """Every page of a PDF, TIFF or HEIC file, one at a time. Of any other file, the first frame."""
    with open_document(path) as document:
        for index in range(document.page_count):
            yield document.read(index).rgb


def count_pages(path: PathLike) -> int:
    """How many pictures ``read_pages`` gives. Reads headers only."""
    with open_document(path) as document:
        return document.page_count


def to_rgb(picture: Image.Image | np.ndarray) -> np.ndarray:
    """A picture in memory as ``read_picture`` would give it. An RGB uint8 array is not copied.

    An array is grey, RGB or RGBA, with channels last, of bool, uint8, uint16, or floats from 0 to 1.
    """
    if isinstance(picture, Image.Image):
        path = getattr(picture, "filename", "")
        with decoding(path or "The PIL image"):
            return decode_page(picture, path or None).rgb
    if not isinstance(picture, np.ndarray):
        raise InputError(f"Expected a PIL image or a NumPy array, not {type(picture).__name__}.")
    if picture.ndim == 3 and picture.shape[2] == 1:
        picture = picture[..., 0]
    if picture.ndim != 2 and picture.shape[2:] not in ((2,), (3,), (4,)):
        raise InputError(
            f"Expected an array of shape (height, width) or (height, width, 1 to 4), not {picture.shape}."
        )
    with decoding("The array"):
        check_size(picture.shape[1], picture.shape[0])
        pixels = np.ascontiguousarray(_array_to_8_bits(picture))
        return pixels if pixels.shape[2:] == (3,) else rgb_pixels(Image.fromarray(pixels))


def encode_png(pixels: np.ndarray, one_bit: bool = False) -> bytes:
    """A PNG file of grey, RGB or RGBA pixels. True becomes 255."""
    if pixels.dtype == bool:
        pixels = _array_to_8_bits(pixels)
    if pixels.shape[2:] in ((3,), (4,)):
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    options = [cv2.IMWRITE_PNG_BILEVEL, 1] if one_bit else []  # OpenCV's defaults are its fastest settings
    encoded, data = cv2.imencode(".png", pixels, options)
    if not encoded:
        raise InputError(f"An array of shape {pixels.shape} cannot be written as a PNG.")
    return data.tobytes()


def _array_to_8_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return array * np.uint8(255)
    if array.dtype.kind == "u" and array.dtype.itemsize == 2:
        return deep_to_8_bits(array)
    if array.dtype.kind != "f":
        raise InputError(f"expected bool, uint8, uint16 or floats from 0 to 1, not {array.dtype}.")
    # The slack admits rounding errors. NaN fails both comparisons.
    if not (array.min() >= -1e-3 and array.max() <= 1 + 1e-3):
        raise InputError(f"floats must lie between 0 and 1, not {array.min():g} and {array.max():g}.")
    return to_8_bits(array, white=1)
