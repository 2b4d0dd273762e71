"""Erased pictures and text layers, from a page's own pixels at their own depth."""

import numpy as np

from ..images.pages import Original, Page
from .outputs import Picture


def visible_pixels(page: Page) -> np.ndarray:
    """Where to look for text and effects. On a transparent ground, a shadow may show only in opacity."""
    if page.original and page.original.pixels.shape[2:] == (4,):
        return page.original.pixels
    return page.rgb


def erased_picture(page: Page, hole: np.ndarray) -> Picture:
    from ..editing.erasing import erase  # late, since most runs write only masks

    pixels, profile = _original(page)
    return Picture(erase(pixels, hole), profile)


def layer_picture(page: Page, strokes: np.ndarray, hole: np.ndarray) -> Picture:
    from ..editing.layers import text_layer

    pixels, profile = _original(page)
    layer = text_layer(pixels, strokes, hole)
    return Picture(layer, profile if pixels.ndim == 3 else None)  # a grey profile does not suit RGBA


def _original(page: Page) -> Original:
    assert page.original is not None
    return page.original
