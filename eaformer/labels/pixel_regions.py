"""Regions that are saved pixel by pixel: COCO's run-length masks and LabelMe's mask shapes."""

import base64
import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..images.decoding import check_size, decoding
from .regions import Region

# COCO's compressed counts: each character, less "0", holds five bits of a number and a flag that more follow.
_BITS, _MORE, _SIGN = 5, 0b100000, 0b010000
_MOST_BITS = 35  # a count is a 32-bit number

_LEAST_LETTER_CONTOURS = 3  # pieces and holes. A blob over a word has one or two
_MOST_LETTER_COVERAGE = 0.75  # of the convex hull


def regions_from_png(encoded: str, corner: Sequence[float], text: str, ignored: bool) -> list[Region]:
    """``encoded`` is a PNG file in base64, whose top left pixel lies at ``corner``."""
    with decoding("its mask"), Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG"]) as image:
        check_size(*image.size)
        mask = np.asarray(image.convert("L")) > 0
    return _trace(mask, (int(corner[0]), int(corner[1])), text, ignored)


def regions_from_runs(
    counts: str | Sequence[int], shape: tuple[int, int], text: str, ignored: bool
) -> list[Region]:
    """``counts`` are the lengths of background and mask in turn, column by column."""
    height, width = shape
    check_size(width, height)
    runs = _decompress(counts) if isinstance(counts, str) else [int(count) for count in counts]
    if min(*runs, height, width) < 0 or sum(runs) != height * width:
        raise InputError(f"its run lengths do not add up to {width}×{height} pixels.")
    if not any(runs[1::2]):
        return []
    # Only the columns that the mask spans are decoded: a page may have a mask for each of 1,000 words.
    bounds = np.cumsum([0, *runs])
    left, right = int(bounds[1] // height), int(-(-bounds[2::2][-1] // height))
    lengths = np.diff(bounds.clip(left * height, right * height))
    columns = np.repeat(np.arange(len(runs)) % 2 == 1, lengths).reshape(-1, height)
    return _trace(columns.T, (left, 0), text, ignored)


def look_like_strokes(regions: Sequence[Region]) -> bool:
    """Whether all were saved as pixels, and most are separate letters, not blobs over words."""
    return all(region.contours for region in regions) and 2 * sum(map(_is_lettering, regions)) > len(regions)


def _is_lettering(region: Region) -> bool:
    # Holes run the other way round, so their signed areas are taken off.
    area = abs(sum(cv2.contourArea(contour, oriented=True) for contour in region.contours))
    is_sparse = area < _MOST_LETTER_COVERAGE * cv2.contourArea(region.points)
    return is_sparse and len(region.contours) >= _LEAST_LETTER_CONTOURS


def _decompress(counts: str) -> list[int]:
    runs: list[int] = []
    value = shift = 0
    for character in counts:
        code = ord(character) - ord("0")
        if not 0 <= code < 2 * _MORE or shift >= _MOST_BITS:
            raise InputError("its compressed run lengths are damaged.")
        value |= (code % _MORE) << shift
        shift += _BITS
        if not code & _MORE:
            value -= bool(code & _SIGN) << shift
            runs.append(value + runs[-2] if len(runs) > 2 else value)  # later counts are differences
            value = shift = 0
    return runs


def _trace(mask: np.ndarray, corner: tuple[int, int], text: str, ignored: bool) -> list[Region]:
    """One region whose contours fill to exactly the mask, or none for an empty mask."""
    pixels = np.ascontiguousarray(mask, np.uint8)
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)
    if not contours:
        return []
    hull = cv2.convexHull(np.concatenate(contours))[:, 0]
    hull = np.resize(hull, (max(len(hull), 3), 2))  # a dot or a straight line has fewer corners
    rings = tuple(contour[:, 0].astype(np.float32) for contour in contours)
    return [Region(hull.astype(np.float32), text, ignored, rings)]
