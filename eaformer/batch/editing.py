"""Erased pictures and text layers, from a page's own pixels at their own depth."""

import numpy as np

from ..images.colour import white_level
from ..images.pages import Original, Page
from .outputs import Picture


def visible_pixels(page: Page) -> np.ndarray:
    """Where to look for text and effects. On a transparent ground, a shadow may show only in opacity."""
    if page.original and page.original.pixels.shape[2:] == (4,) and page.original.pixels.dtype == np.uint8:
        return page.original.pixels
    return page.rgb


def erased_picture(page: Page, hole: np.ndarray) -> Picture:
    from ..editing.erasing import erase  # late, since most runs write only masks

    pixels, profile = _original(page)
    if (gains := _gains(pixels)) is None:
        return Picture(erase(pixels, hole), profile)
    erased = erase(pixels * gains, hole)
    return Picture(np.floor_divide(erased, gains, out=erased), profile)


def layer_picture(page: Page, strokes: np.ndarray, hole: np.ndarray) -> Picture:
    from ..editing.layers import text_layer

    pixels, profile = _original(page)
    gains = _gains(pixels)
    layer = text_layer(pixels if gains is None else pixels * gains, strokes, hole)
    return Picture(layer, profile if pixels.ndim == 3 else None)  # a grey profile does not suit RGBA


def _original(page: Page) -> Original:
    assert page.original is not None
    return page.original


def _gains(pixels: np.ndarray) -> np.ndarray | None:
    """For each channel, the whole factor that spreads a scan of 10 to 14 bits over 16, if it is one."""
    if pixels.dtype != np.uint16:
        return None
    channels = np.atleast_3d(pixels)
    gains = np.ones(channels.shape[2], np.uint16)
    gains[:3] = np.iinfo(np.uint16).max // white_level(channels[..., :3])
    return gains if gains[0] > 1 else None
