"""Text as a layer of its own."""

import numpy as np


def text_layer(pixels: np.ndarray, mask: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """RGBA of the picture's depth: the letters of ``mask`` on a transparent ground."""
    channels = np.atleast_3d(pixels)
    layer = np.full((*mask.shape, 4), np.iinfo(pixels.dtype).max, pixels.dtype)
    layer[..., : max(channels.shape[2], 3)] = channels
    layer[mask == 0] = 0
    return layer
