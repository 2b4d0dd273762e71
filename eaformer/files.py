"""Finding and writing files."""

import json
import os
import uuid
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import InputError

PathLike = str | os.PathLike[str]


def find_files(folder: PathLike, suffixes: Collection[str]) -> list[Path]:
    """The files at any depth with one of the lower-case suffixes, in any case. Sorted, none hidden."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder.")
    return sorted(_walk(Path(folder), suffixes, ancestors=frozenset()))


def _walk(folder: Path, suffixes: Collection[str], ancestors: frozenset[Path]) -> list[Path]:
    # Data sets are often put together from links, and a link may lead back up.
    if folder.resolve() in ancestors:
        return []
    found = []
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            found += _walk(entry, suffixes, ancestors | {folder.resolve()})
        elif entry.suffix.lower() in suffixes:
            found.append(entry)
    return found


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
