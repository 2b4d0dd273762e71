"""A picture under construction, with the mask that always matches it."""

import math

import cv2
import numpy as np

from .colours import Colour
from .placement import Placement
from .textures import Shape, solid, to_rgb
from .typesetting import Word

Box = tuple[slice, slice]
EVERYWHERE: Box = (slice(None), slice(None))
_RIDGE_HEIGHT = 14  # of 255; lower would put nubs on the rims of round letters


class Canvas:
    def __init__(self, image: np.ndarray) -> None:
        self.image = image
        self.shape: Shape = image.shape[:2]
        self.mask = np.zeros(self.shape, np.uint8)  # 0 or 255
        self.texts: list[tuple[Placement, list[Word]]] = []
        # The camera may degrade the picture only as far as its weakest text can bear.
        self.smallest_em = math.inf
        self.least_contrast = 255.0

    def cover(self, box: Box, coverage: np.ndarray, paint: np.ndarray | Colour) -> None:
        """Paints something opaque, which takes any text beneath it out of the mask."""
        blend(self.image[box], coverage, paint)
        if self.texts:
            self.mask[box] &= at_least(cv2.bitwise_not(coverage), 128)


def blend(image: np.ndarray, coverage: np.ndarray, paint: np.ndarray | Colour, opacity: float = 1.0) -> None:
    """Lays ``paint`` over ``image`` in place."""
    if not isinstance(paint, np.ndarray):
        paint = solid(image.shape[:2], paint)
    alpha = to_rgb(coverage if opacity == 1 else cv2.convertScaleAbs(coverage, alpha=opacity))
    kept = cv2.multiply(image, cv2.bitwise_not(alpha), scale=1 / 255)
    image[:] = cv2.add(kept, cv2.multiply(paint, alpha, scale=1 / 255))


def at_least(field: np.ndarray, level: float) -> np.ndarray:
    return cv2.threshold(field, level - 1, 255, cv2.THRESH_BINARY)[1]


def stroke_mask(coverage: np.ndarray, em: float) -> np.ndarray:
    """The pixels that a person would paint: half covered, less in small print, and every hairline."""
    mask = at_least(coverage, min(128, max(92, 62 + 3.7 * em)))
    for kernel in (np.ones((3, 1), np.uint8), np.ones((1, 3), np.uint8)):
        crest = ~at_least(cv2.subtract(cv2.dilate(coverage, kernel), coverage), 1)
        mask |= crest & at_least(cv2.morphologyEx(coverage, cv2.MORPH_TOPHAT, kernel), _RIDGE_HEIGHT)
    return mask
