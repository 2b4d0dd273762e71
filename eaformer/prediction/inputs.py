"""What a caller hands to a predictor, as the network sees it and as erasing starts from it."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

from ..errors import InputError
from ..files import PathLike
from ..images.decoding import decoding
from ..images.documents import open_document
from ..images.pages import Page, decode_page
from ..images.pictures import to_rgb

Picture = PathLike | Image.Image | np.ndarray


def read_input(picture: Picture) -> tuple[np.ndarray, np.ndarray | InputError]:
    """8-bit RGB, and the picture in its own channels and depth, or the reason why that cannot be had.

    Both are taken now, since a file may be gone and an array reused by the time that text is erased.
    """
    if isinstance(picture, str | os.PathLike):
        with open_document(picture) as document:
            if (pages := document.page_count) > 1:
                raise InputError(
                    f"{picture} has {pages} pages. Pass each of eaformer.read_pages(path) in turn."
                )
            return _with_original(partial(document.read, 0))
    if isinstance(picture, Image.Image):
        path = getattr(picture, "filename", "")
        with decoding(path or "The PIL image"):
            return _with_original(partial(decode_page, picture, path or None))
    rgb = to_rgb(picture)
    has_own_form = picture.dtype in (np.uint8, np.uint16) and picture.shape[2:] in ((), (3,), (4,))
    return rgb, (picture if has_own_form else rgb).copy()


def _with_original(read: Callable[[bool], Page]) -> tuple[np.ndarray, np.ndarray | InputError]:
    try:
        page = read(True)
    except InputError as error:  # some 16-bit TIFFs cannot be read exactly, and still get a mask
        return read(False).rgb, error
    assert page.original is not None
    return page.rgb, page.original.pixels
