"""Finding and writing files."""

import json
import os
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import InputError

PathLike = str | os.PathLike[str]


def find_files(folder: PathLike, suffixes: Collection[str]) -> list[Path]:
    """The files at any depth with one of the lower-case suffixes, in any case. Sorted, none hidden."""
    return [path for path in walk(folder) if path.suffix.lower() in suffixes]


def walk(folder: PathLike, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Every file at any depth, sorted, none hidden. With ``on_error``, a closed folder does not end it."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder.")
    return _walk(Path(folder), on_error, ancestors=frozenset())


def _walk(
    folder: Path, on_error: Callable[[OSError], None] | None, ancestors: frozenset[Path]
) -> Iterator[Path]:
    # Data sets are often put together from links, and a link may lead back up.
    real = real_path(folder)
    if real in ancestors:
        return
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return
    for path in (folder / name for name in names if not name.startswith(".")):
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a link into a closed folder
            yield from _walk(path, on_error, ancestors | {real})
        else:
            yield path


def real_path(path: PathLike) -> Path:
    """Like ``Path.resolve``, which raises a RuntimeError on a loop of links before Python 3.13."""
    return Path(os.path.realpath(path))


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def write_atomically(path: PathLike, data: bytes, durable: bool = False) -> None:
    """Write a file whole or not at all, making its folders. An earlier file survives a failure.

    A ``durable`` file also survives a power cut, at the price of waiting for the disk.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary.write_bytes(data)
        if durable:
            replace_durably(temporary, path)
        else:
            temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error  # name the file that was asked for
    finally:
        temporary.unlink(missing_ok=True)


def replace_durably(temporary: PathLike, path: PathLike) -> None:
    """Rename a finished file. After a power cut, ``path`` holds all of it or all of the earlier file."""
    _force_to_disk(temporary, os.O_RDWR)
    Path(temporary).replace(path)
    # Windows and some network file systems cannot do this for a folder.
    with suppress(OSError):
        _force_to_disk(Path(path).parent, os.O_RDONLY)


def _force_to_disk(path: PathLike, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
