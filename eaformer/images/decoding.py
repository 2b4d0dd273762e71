"""Opening picture files with Pillow: the formats, the size limit, and failures as ``InputError``."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image, UnidentifiedImageError

from ..errors import InputError
from ..files import PathLike
from .formats import FORMAT_NAMES, HEADER_BYTES, format_of

MAX_PIXELS = 250_000_000

# Pillow's own size limit is lower than ours, and is one setting for all threads, so we must not change it.
# Its check is wrapped instead: our reads use ``check_size``, and all other code gets the check as it was.
_is_our_read = ContextVar("is_our_read", default=False)
_pillows_check: Any = getattr(Image, "_decompression_bomb_check", None)


def _check_unless_our_read(*args: Any, **kwargs: Any) -> None:
    if not _is_our_read.get():
        _pillows_check(*args, **kwargs)


Image._decompression_bomb_check = _check_unless_our_read


@contextmanager
def decoding(name: PathLike) -> Iterator[None]:
    """Surrounds calls that make a decoder read from a file."""
    token = _is_our_read.set(True)
    try:
        yield
    except MemoryError:
        raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: the picture's header is corrupt or truncated.") from error
    except Exception as error:  # Pillow's parsers raise almost any type on damaged data
        cause = getattr(error, "strerror", None) or f"the picture is corrupt or truncated ({error})"
        raise InputError(f"{name}: {cause}.") from error
    finally:
        _is_our_read.reset(token)


@contextmanager
def open_image(path: PathLike) -> Iterator[Image.Image]:
    """A picture of which only the header is read. Its content tells the format, whatever its suffix."""
    with decoding(path):
        file = Path(path).open("rb")  # noqa: SIM115 - closed below, where the caller's errors stay its own
    with file:
        with decoding(path):
            image = _open_by_content(file)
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


def _open_by_content(file: BinaryIO) -> Image.Image:
    header = file.read(HEADER_BYTES)
    file.seek(0)
    if not header:
        raise InputError("the file is empty.")
    kind = format_of(header)
    if kind is None:
        raise InputError(f"not a {FORMAT_NAMES} file. Convert it to one of these.")
    if kind == "PDF":
        raise InputError("a PDF cannot be used here. Save its page as a PNG.")
    if kind == "AVIF" and find_spec("PIL._avif") is None:
        raise InputError(
            "this Pillow cannot read AVIF: run `pip install --upgrade --force-reinstall pillow`."
        )
    if kind != "HEIF":
        return Image.open(file, formats=[kind])
    if find_spec("pillow_heif") is None:
        raise InputError("reading HEIC needs another package: run `pip install pillow-heif`.")
    from pillow_heif import HeifImageFile

    return HeifImageFile(file)  # registering the opener would change what the caller's Image.open accepts
