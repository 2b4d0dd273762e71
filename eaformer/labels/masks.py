"""The pixels of a mask file, before a label format says what they mean."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..files import PathLike
from ..images.colour import is_deep, to_8_bits
from ..images.decoding import check_size, decoding, open_image
from ..images.deep_colour import is_deep_colour, with_low_bytes
from ..images.orientation import UPRIGHT, as_displayed, orientation_of

BACKGROUND, TEXT, IGNORE = 0, 1, 255

_KEPT_PIXELS = 100_000_000  # a mask takes one to five bytes a pixel


@dataclass(frozen=True, eq=False)
class MaskFile:
    """Every array is uint8, and turned by the file's own EXIF orientation."""

    colours: np.ndarray  # (height, width) if all are grey, else (height, width, 3)
    alpha: np.ndarray | None  # None if nothing is transparent
    indices: np.ndarray | None  # into the palette, if there is one
    lossy: bool
    turned: bool  # by an orientation of its own, so it is known to follow the displayed picture

    @property
    def is_grey(self) -> bool:
        return self.colours.ndim == 2

    @cached_property
    def brightest(self) -> np.ndarray:
        """Each pixel's highest channel."""
        return self.colours if self.is_grey else np.maximum.reduce(cv2.split(self.colours))

    @cached_property
    def darkest(self) -> np.ndarray:
        return self.colours if self.is_grey else np.minimum.reduce(cv2.split(self.colours))

    def codes(self, known: set[int]) -> np.ndarray:
        """Class numbers: the palette indices where these are all known classes, otherwise the values."""
        # Saving a 0/1 mask as a GIF renumbers it, and leaves the class numbers in the colours.
        if self.indices is None or TEXT in values_in(self.brightest) or values_in(self.indices) - known:
            return self.brightest
        return self.indices


def read_mask_file(path: PathLike) -> MaskFile:
    with open_image(path) as image, decoding(path):
        check_size(*image.size)
        has_low_bytes = is_deep_colour(image)
        image.load()
        orientation = orientation_of(image)
        colours, alpha = _colours_and_alpha(_deep_colour_to_8_bits(image, path) if has_low_bytes else image)
        return MaskFile(
            colours=as_displayed(colours, orientation),
            alpha=None if alpha is None else as_displayed(alpha, orientation),
            indices=as_displayed(np.asarray(image), orientation) if image.mode == "P" else None,
            lossy=image.format in ("JPEG", "MPO", "HEIF", "AVIF") or _is_lossy_webp(image, path),
            turned=orientation != UPRIGHT,
        )


class MaskFiles:
    """With ``keep``, the files that were decoded to settle a format are kept until they are read for use."""

    def __init__(self, keep: bool = False) -> None:
        self._room = _KEPT_PIXELS if keep else 0
        self._kept: dict[Path, MaskFile] = {}

    def peek(self, path: Path) -> MaskFile:
        if path in self._kept:
            return self._kept[path]
        mask = read_mask_file(path)
        if mask.brightest.size <= self._room:
            self._room -= mask.brightest.size
            self._kept[path] = mask
        return mask

    def read(self, path: Path) -> MaskFile:
        return self._kept.pop(path, None) or read_mask_file(path)


def histogram(plane: np.ndarray) -> np.ndarray:
    return np.array(Image.fromarray(plane).histogram())


def values_in(plane: np.ndarray) -> set[int]:
    return set(np.flatnonzero(histogram(plane)).tolist())


def _colours_and_alpha(image: Image.Image) -> tuple[np.ndarray, np.ndarray | None]:
    if is_deep(image):
        return _deep_to_8_bits(np.asarray(image)), None
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    colours = np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    if colours.ndim == 3:
        red, green, blue = cv2.split(colours)
        if np.array_equal(red, green) and np.array_equal(red, blue):
            colours = red
    if alpha is not None and alpha.min() == alpha.max() and (alpha.max() > 0 or np.ptp(colours) > 0):
        alpha = None  # an unused channel
    return colours, alpha


def _deep_colour_to_8_bits(image: Image.Image, path: PathLike) -> Image.Image:
    pixels = np.array(image.convert("RGBA"))
    pixels[..., :3] = _deep_to_8_bits(with_low_bytes(pixels, path, image.tell())[..., :3])
    return Image.fromarray(pixels)


def _deep_to_8_bits(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f" and values.max() <= 1:
        return to_8_bits(values, white=1)
    if values.max() <= 255:  # 8-bit values in a wider file
        return values.astype(np.uint8)
    return np.where(values == TEXT, np.uint8(TEXT), to_8_bits(values, white=65535))


def _is_lossy_webp(image: Image.Image, path: PathLike) -> bool:
    if image.format != "WEBP":
        return False
    with Path(path).open("rb") as file:
        return b"VP8L" not in file.read(4096)
