"""Opening picture files with Pillow: the formats, the size limit, and failures as ``InputError``."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from ..errors import InputError
from ..files import PathLike

MAX_PIXELS = 250_000_000

_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF"]
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


class _PillowLimitLifted:
    """Switches Pillow's lower, global size limit off for as long as any thread is inside."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._limit: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            if self._readers == 0:
                self._limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            self._readers += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._readers -= 1
            if self._readers == 0:
                Image.MAX_IMAGE_PIXELS = self._limit


_pillow_limit_lifted = _PillowLimitLifted()


@contextmanager
def decoding(name: PathLike) -> Iterator[None]:
    """Surrounds calls that make Pillow read from a file."""
    try:
        with _pillow_limit_lifted:
            yield
    except MemoryError:
        raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name}: not a JPEG, PNG, WebP, TIFF, BMP, GIF or HEIC picture, or its header is corrupt."
        ) from error
    except Exception as error:  # Pillow's parsers raise almost any type on damaged data
        cause = getattr(error, "strerror", None) or f"the picture is corrupt or truncated ({error})"
        raise InputError(f"{name}: {cause}.") from error


@contextmanager
def open_image(path: PathLike) -> Iterator[Image.Image]:
    """A picture of which only the header is read. Its content tells the format, whatever its suffix."""
    with decoding(path):
        file = Path(path).open("rb")  # noqa: SIM115 - closed below, where the caller's errors stay its own
    with file:
        with decoding(path):
            image = Image.open(file, formats=_formats_for(file.read(12)))
        try:
            yield image
        finally:
            image.close()  # frees the pixels at once


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{width}×{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Shrink the picture or cut it into parts."
        )
    if width * height == 0:
        raise InputError("the picture has no pixels.")


def _formats_for(header: bytes) -> list[str]:
    if not header:
        raise InputError("the file is empty.")
    if header[4:8] != b"ftyp" or header[8:12] not in _HEIF_BRANDS:
        return _FORMATS
    if find_spec("pillow_heif") is None:
        raise InputError("reading HEIC needs another package: run `pip install pillow-heif`.")
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ["HEIF"]
