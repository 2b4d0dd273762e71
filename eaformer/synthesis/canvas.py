"""A picture under construction, with the labels that always match it."""

import math
from functools import reduce

import cv2
import numpy as np

from .colours import Colour
from .placement import Placement
from .textures import Shape, solid, to_rgb
from .typesetting import Block, Word

Box = tuple[slice, slice]
EVERYWHERE: Box = (slice(None), slice(None))
_RIDGE_HEIGHT = 14  # of 255; lower would put nubs on the rims of round letters


class Canvas:
    def __init__(self, image: np.ndarray) -> None:
        self.image = image
        self.shape: Shape = image.shape[:2]
        self.mask = np.zeros(self.shape, np.uint8)  # 0 or 255
        self.bare: np.ndarray | None = None  # the picture without its letters, once it has any
        self.word_ids = np.zeros(self.shape, np.int32)  # counts from 1 through the words of ``texts``
        self.texts: list[tuple[Placement, list[Word]]] = []
        # The camera may degrade the picture only as far as its weakest text can bear.
        self.smallest_em = math.inf
        self.least_contrast = 255.0

    def tint(self, box: Box, coverage: np.ndarray, paint: np.ndarray | Colour, opacity: float = 1.0) -> None:
        """Paints something that is not text. Once there is text, ``image`` must not be painted on alone."""
        blend(self.image[box], coverage, paint, opacity)
        if self.bare is not None:
            blend(self.bare[box], coverage, paint, opacity)

    def add_words(self, place: Placement, block: Block, strokes: np.ndarray) -> None:
        """Labels a painted block, whose mask within ``place.box`` is ``strokes``."""
        boxes = np.zeros(block.ink.shape, np.float32)  # OpenCV warps floats, but not large integers
        for number, word in enumerate(block.words, 1 + sum(len(words) for _, words in self.texts)):
            rows = slice(max(0, int(word.top)), math.ceil(word.bottom))
            boxes[rows, max(0, int(word.left)) : math.ceil(word.right)] = number
        numbers = place.warp(boxes, cv2.INTER_NEAREST)
        spilt = (strokes > 0) & (numbers == 0)  # resampling spreads ink a little beyond its box
        if spilt.any():
            np.copyto(numbers, cv2.dilate(numbers, np.ones((5, 5), np.uint8)), where=spilt)
        free = (numbers > 0) & (self.mask[place.box] == 0)
        np.copyto(self.word_ids[place.box], numbers, casting="unsafe", where=free)
        np.copyto(self.mask[place.box], strokes, where=free)
        self.texts.append((place, block.words))

    def cover(self, box: Box, coverage: np.ndarray, paint: np.ndarray | Colour) -> None:
        """Paints something opaque, which takes any text beneath it out of the mask."""
        self.tint(box, coverage, paint)
        if self.texts:
            self.mask[box] &= at_least(cv2.bitwise_not(coverage), 128)


def blend(
    image: np.ndarray, coverage: np.ndarray, paint: np.ndarray | Colour, opacity: float = 1.0
) -> np.ndarray:
    """Lays ``paint`` over ``image`` in place, and returns it."""
    if not isinstance(paint, np.ndarray):
        paint = solid(image.shape[:2], paint)
    alpha = to_rgb(coverage if opacity == 1 else cv2.convertScaleAbs(coverage, alpha=opacity))
    kept = cv2.multiply(image, cv2.bitwise_not(alpha), scale=1 / 255)
    image[:] = cv2.add(kept, cv2.multiply(paint, alpha, scale=1 / 255))
    return image


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far two pictures lie apart at each pixel, in the channel where that is greatest."""
    return reduce(cv2.max, cv2.split(cv2.absdiff(first, second)))


def at_least(field: np.ndarray, level: float) -> np.ndarray:
    return cv2.threshold(field, level - 1, 255, cv2.THRESH_BINARY)[1]


def stroke_mask(coverage: np.ndarray, em: float) -> np.ndarray:
    """The pixels that a person would paint: half covered, less in small print, and every hairline."""
    mask = at_least(coverage, min(128, max(92, 62 + 3.7 * em)))
    for kernel in (np.ones((3, 1), np.uint8), np.ones((1, 3), np.uint8)):
        crest = ~at_least(cv2.subtract(cv2.dilate(coverage, kernel), coverage), 1)
        mask |= crest & at_least(cv2.morphologyEx(coverage, cv2.MORPH_TOPHAT, kernel), _RIDGE_HEIGHT)
    return mask
