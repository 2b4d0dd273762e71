"""Which pictures to read, and a name for each one's results that harms no other file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..images.pictures import find_pictures
from .outputs import is_own_output

_EXTRA = re.compile(r"(\.page\d+)?(\.overlay|\.probability|\.erased)?$")


@dataclass(frozen=True)
class Job:
    source: Path
    stem: Path  # the results' path, less ".png" and the like


def _key(path: Path) -> str:
    """Equal for names that some file systems take for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _sources(inputs: Sequence[Path], out: Path, problems: list[str]) -> Iterator[tuple[Path, Path]]:
    """Each picture, with its name below ``out``."""
    for given in inputs:
        if not given.is_dir():
            yield given, Path(given.name)
            continue
        try:
            found = [
                path
                for path in find_pictures(given)
                if not (path.resolve().is_relative_to(out) and is_own_output(path))
            ]
        except OSError as error:
            problems.append(str(error))
            continue
        if not found:
            problems.append(f"{given} holds no pictures.")
        yield from ((path, path.relative_to(given)) for path in found)


def _candidates(name: Path, stem_is_shared: bool) -> Iterator[Path]:
    if not stem_is_shared:
        yield name.with_suffix("")
    yield name
    yield from (name.with_name(f"{name.name}.{number}") for number in count(2))


def plan(inputs: Sequence[Path], out: Path) -> tuple[list[Job], list[str]]:
    """The jobs, and what is wrong with the inputs. A rerun, or another process, makes the same plan.

    Results are named by the picture's stem; where that is taken, by its whole name; and then with a number.
    """
    out, problems = out.resolve(), list[str]()
    names: dict[Path, Path] = {}
    for source, name in _sources(inputs, out, problems):
        names.setdefault(source.absolute(), name)

    # Whatever lies beside an input may be someone's only copy, unless we wrote it.
    originals = {path.resolve() for path in names}
    folders = {path.parent for path in originals} | {path.parent.resolve() for path in names}
    targets = {(out / name.parent).resolve() for name in names.values()}
    taken = {
        _EXTRA.sub("", _key(path.with_suffix("")))
        for folder in folders & targets
        if folder.is_dir()
        for path in folder.iterdir()
        if path.suffix.lower() == ".png" and (path in originals or not is_own_output(path))
    }

    stems = Counter(_key(name.with_suffix("")) for name in names.values())
    jobs = []
    for source, name in names.items():
        folder = (out / name.parent).resolve()
        for candidate in _candidates(name, stems[_key(name.with_suffix(""))] > 1):
            key = _key(folder / candidate.name)
            if key not in taken and _EXTRA.sub("", key) == key:  # "a.overlay" could be another's overlay
                break
        taken.add(key)
        jobs.append(Job(source, folder / candidate.name))
    return jobs, problems
