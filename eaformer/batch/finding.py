"""The pictures among the files and folders that a user names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..files import walk
from ..images.documents import file_format
from ..images.formats import DOCUMENT_SUFFIXES, FORMAT_NAMES, UNREADABLE_SUFFIXES


@dataclass
class Remarks:
    problems: list[str] = field(default_factory=list)  # these fail the run
    notes: list[str] = field(default_factory=list)


def pictures_in(folder: Path, remarks: Remarks) -> Iterator[Path]:
    """The files to read, at any depth. Any other file that is a picture gets a remark."""
    for path in walk(folder, lambda error: remarks.problems.append(f"{error.filename}: {error.strerror}.")):
        suffix = path.suffix.lower()
        if suffix in DOCUMENT_SUFFIXES:
            yield path
        elif suffix in UNREADABLE_SUFFIXES:
            remarks.problems.append(f"{path}: this format cannot be read. Convert it to {FORMAT_NAMES}.")
        elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113 - a pipe would block
            try:
                if file_format(path):
                    remarks.notes.append(f"{path} is passed over for its suffix. Name it to have it read.")
            except InputError as error:
                remarks.notes.append(f"Passed over {error}")
