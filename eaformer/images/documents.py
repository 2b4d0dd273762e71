"""An open file of one or more pages, which several threads may read in any order."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Protocol

from PIL import ExifTags, Image, ImageSequence

from ..files import PathLike
from .decoding import decoding, open_image
from .formats import HEADER_BYTES, format_of
from .pages import Page, decode_page, decode_plain_jpeg

_TIFF_THUMBNAIL_OR_MASK = 0b101  # bits of the NewSubfileType tag


class Document(Protocol):
    page_count: int

    def pixel_count(self, index: int) -> int:
        """Known without decoding the page."""

    def read(self, index: int, with_original: bool = False) -> Page:
        """Each page is read at most once."""


def page_name(path: PathLike, index: int, page_count: int) -> str:
    """For messages."""
    return f"{path}, page {index + 1}" if page_count > 1 else str(path)


def file_format(path: PathLike) -> str | None:
    with decoding(path), Path(path).open("rb") as file:
        return format_of(file.read(HEADER_BYTES))


@contextmanager
def open_document(path: PathLike) -> Iterator[Document]:
    """Reads only headers. The file's content tells its format, whatever its suffix."""
    if file_format(path) == "PDF":
        from .pdf import open_pdf

        with open_pdf(path) as pdf:
            yield pdf
    else:
        with open_image(path) as image:
            yield _PictureFile(path, image)


class _PictureFile:
    def __init__(self, path: PathLike, image: Image.Image) -> None:
        self._path, self._image, self._lock = path, image, Lock()
        with decoding(path):
            self._frames = _page_frames(image)
        self.page_count = len(self._frames)

    def pixel_count(self, index: int) -> int:
        return self._frames[index][1]

    def read(self, index: int, with_original: bool = False) -> Page:
        with self._lock, decoding(page_name(self._path, index, self.page_count)):
            self._image.seek(self._frames[index][0])
            stored = decode_plain_jpeg(self._image, self._path)
            page = decode_page(self._image, self._path, with_original, stored)
            if self.page_count == 1:
                self._image.close()  # so that the decoder holds no memory while the caller works
            return page


def _page_frames(image: Image.Image) -> list[tuple[int, int]]:
    """Each page's frame number and count of pixels."""
    first = image.tell(), image.width * image.height
    if image.format not in ("HEIF", "TIFF"):  # the further frames of other formats are animation or previews
        return [first]
    pages = [
        (frame.tell(), frame.width * frame.height)
        for frame in ImageSequence.Iterator(image)
        if image.format == "HEIF"
        or not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & _TIFF_THUMBNAIL_OR_MASK
    ]
    return pages or [first]
