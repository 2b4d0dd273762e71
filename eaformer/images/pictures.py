"""Pictures as (height, width, 3) uint8 RGB arrays, the way a viewer displays them."""

from collections.abc import Callable, Iterator
from itertools import starmap
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageSequence

from ..errors import InputError
from ..files import PathLike, find_files
from .colour import rgb_pixels, to_8_bits
from .decoding import MAX_PIXELS, check_size, decoding, open_image
from .orientation import as_displayed, orientation_of

__all__ = [
    "MAX_PIXELS",
    "PICTURE_SUFFIXES",
    "count_pages",
    "each_page",
    "encode_png",
    "find_pictures",
    "read_pages",
    "read_picture",
    "read_picture_and_orientation",
    "to_rgb",
]

PICTURE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)

_TIFF_THUMBNAIL_OR_MASK = 0b101  # bits of the NewSubfileType tag

Page = TypeVar("Page")


def find_pictures(folder: PathLike) -> list[Path]:
    """The pictures in a folder and its subfolders, sorted, without hidden files and folders."""
    return find_files(folder, PICTURE_SUFFIXES)


def read_picture(path: PathLike) -> np.ndarray:
    """The picture, or the first page of several."""
    return read_picture_and_orientation(path)[0]


def read_picture_and_orientation(path: PathLike) -> tuple[np.ndarray, int]:
    """The picture as displayed, and the EXIF orientation that led there from the stored pixels."""
    with open_image(path) as image, decoding(path):
        image.seek(next(_page_frames(image)))
        check_size(*image.size)
        # A TIFF forgets its orientation on loading, and a HEIC file on opening.
        turned_by_decoder = orientation_of(image) if image.format == "TIFF" else None
        turned_by_decoder = turned_by_decoder or image.info.get("original_orientation")
        stored, orientation = _decode(image)
    return as_displayed(stored, orientation), turned_by_decoder or orientation


def read_pages(path: PathLike) -> Iterator[np.ndarray]:
    """Every page of a multi-page TIFF, one at a time. Of any other file, the first frame."""
    return starmap(as_displayed, each_page(path, _decode))


def each_page(path: PathLike, decode: Callable[[Image.Image], Page]) -> Iterator[Page]:
    """What ``decode`` makes of each page, in one pass over the file."""
    frames = _list_page_frames(path)
    with open_image(path) as image:
        for number, frame in enumerate(frames, start=1):
            with decoding(f"{path}, page {number}" if len(frames) > 1 else path):
                image.seek(frame)
                page = [decode(image)]
            if number == len(frames):
                image.close()  # so that the decoder holds no memory while the caller works
            yield page.pop()


def count_pages(path: PathLike) -> int:
    """How many pictures ``read_pages`` gives. Reads headers only."""
    return len(_list_page_frames(path))


def to_rgb(picture: Image.Image | np.ndarray) -> np.ndarray:
    """A picture in memory as ``read_picture`` would give it. An RGB uint8 array is not copied.

    An array is grey, RGB or RGBA, with channels last, of bool, uint8, uint16, or floats from 0 to 1.
    """
    if isinstance(picture, Image.Image):
        with decoding(getattr(picture, "filename", "") or "The PIL image"):
            return as_displayed(*_decode(picture))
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


def encode_png(pixels: np.ndarray) -> bytes:
    """A PNG file of grey, RGB or RGBA pixels. True becomes 255."""
    if pixels.dtype == bool:
        pixels = _array_to_8_bits(pixels)
    if pixels.shape[2:] in ((3,), (4,)):
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    encoded, data = cv2.imencode(".png", pixels)  # OpenCV's defaults are its fastest settings
    if not encoded:
        raise InputError(f"An array of shape {pixels.shape} cannot be written as a PNG.")
    return data.tobytes()


def _decode(image: Image.Image) -> tuple[np.ndarray, int]:
    """The current frame's RGB pixels, and the orientation still to apply to them."""
    check_size(*image.size)
    image.load()
    return rgb_pixels(image), orientation_of(image)


def _list_page_frames(path: PathLike) -> list[int]:
    with open_image(path) as image, decoding(path):
        return list(_page_frames(image))


def _page_frames(image: Image.Image) -> Iterator[int]:
    if image.format != "TIFF":
        yield image.tell()
        return
    found = False
    for frame in ImageSequence.Iterator(image):
        if not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & _TIFF_THUMBNAIL_OR_MASK:
            found = True
            yield frame.tell()
    if not found:
        yield 0


def _array_to_8_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return array * np.uint8(255)
    if array.dtype.kind == "u" and array.dtype.itemsize == 2:
        return to_8_bits(array, white=65535)
    if array.dtype.kind != "f":
        raise InputError(f"expected bool, uint8, uint16 or floats from 0 to 1, not {array.dtype}.")
    # The slack admits rounding errors. NaN fails both comparisons.
    if not (array.min() >= -1e-3 and array.max() <= 1 + 1e-3):
        raise InputError(f"floats must lie between 0 and 1, not {array.min():g} and {array.max():g}.")
    return to_8_bits(array, white=1)
