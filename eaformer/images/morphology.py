"""Growing boolean masks."""

import cv2
import numpy as np


def dilate(mask: np.ndarray, distance: int) -> np.ndarray:
    """The pixels at most ``distance`` steps from the mask. A diagonal step counts as one."""
    square = np.ones((2 * distance + 1,) * 2, np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def distance_to(mask: np.ndarray) -> np.ndarray:
    """float32: each pixel's Euclidean distance from a mask."""
    return cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def dilate_round(mask: np.ndarray, radius: float) -> np.ndarray:
    """The pixels within a Euclidean ``radius`` of a mask. Any radius costs the same."""
    return distance_to(mask) < radius + 0.5
