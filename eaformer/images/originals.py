"""Pictures with all that ``read_picture`` gives up: opacity, 16 bits and the colour profile."""

from collections.abc import Iterator
from typing import cast

from ..files import PathLike
from .documents import open_document
from .pages import Original


def read_originals(path: PathLike) -> Iterator[Original]:
    """One for each of ``read_pages``."""
    with open_document(path) as document:
        for index in range(document.page_count):
            yield cast(Original, document.read(index, with_original=True).original)
