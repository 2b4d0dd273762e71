"""Changing the size of pictures and maps."""

import cv2
import numpy as np


def resized(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if values.shape[:2] == shape[:2]:
        return values
    shrinks = shape[0] < values.shape[0] or shape[1] < values.shape[1]
    return cv2.resize(values, shape[1::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def rescaled(picture: np.ndarray, scale: float) -> np.ndarray:
    return resized(picture, tuple(max(round(side * scale), 1) for side in picture.shape[:2]))
