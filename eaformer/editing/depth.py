"""Scans of 10 to 14 bits in 16-bit arrays, to which a level of grey is only a few units."""

import numpy as np

from ..images.colour import white_level


def spread_to_full_range(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Such a scan times a whole factor, and each channel's factor. Other pictures stay as they are."""
    if pixels.dtype != np.uint16:
        return pixels, None
    channels = np.atleast_3d(pixels)
    gains = np.ones(channels.shape[2], np.uint16)
    gains[:3] = np.iinfo(np.uint16).max // white_level(channels[..., :3])
    return (pixels * gains, gains) if gains[0] > 1 else (pixels, None)
