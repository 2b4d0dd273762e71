"""Which pictures to read, and a name for each one's results that harms no input."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from ..files import real_path
from .finding import Remarks, pictures_in
from .outputs import Kind
from .stamps import names_us

_KINDS = "|".join(re.escape(kind.value.removesuffix(".png")) for kind in Kind if kind.value.count(".") == 2)
_EXTRA = re.compile(rf"(\.page\d+)?({_KINDS})?$")  # what a result's name adds to its stem


@dataclass(frozen=True)
class Job:
    source: Path
    name: Path  # of the source, below the folder that it was found in
    stem: Path  # the results' path, less ".png" and the like


def page_suffix(index: int, page_count: int) -> str:
    return f".page{index + 1:03d}" if page_count > 1 else ""


def plan(inputs: Sequence[Path], out: Path, masks: Path | None = None) -> tuple[list[Job], Remarks]:
    """The jobs, and remarks on the inputs. A rerun, or another process, makes the same plan.

    Results are named by the picture's stem; where that is taken, by its whole name; and then with a number.
    ``masks`` is a folder or file that may lie among the pictures, and is not one of them.
    """
    out, remarks = real_path(out), Remarks()
    real_folder = cache(real_path)  # most files share their folder with many others
    names: dict[Path, Path] = {}
    for source, name in _sources(inputs, out, masks and real_path(masks), remarks, real_folder):
        names.setdefault(source.absolute(), name)

    folders = {parent: real_folder(out / parent) for parent in {name.parent for name in names.values()}}
    taken = _stems_beside_inputs(list(names), set(folders.values()), real_folder)
    stems = Counter(_key(name.with_suffix("")) for name in names.values())
    # Pictures of one name go on from where the last one stopped, so that thousands of them cost no more.
    candidates = cache(lambda name: _candidates(name, stems[_key(name.with_suffix(""))] > 1))
    jobs = []
    for source, name in names.items():
        for candidate in candidates(name):
            stem = folders[name.parent] / candidate
            key = _key(stem)
            if key not in taken and _without_extra(key) == key:  # "a.overlay" could be another's overlay
                break
        taken.add(key)
        jobs.append(Job(source, name, stem))
    return jobs, remarks


def _key(path: Path) -> str:
    """Equal for names that some file systems take for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _without_extra(key: str) -> str:
    return _EXTRA.sub("", key)


def _stem_of_result(path: Path) -> str | None:
    return _without_extra(_key(path.with_suffix(""))) if path.suffix.lower() == ".png" else None


def _sources(
    inputs: Sequence[Path],
    out: Path,
    masks: Path | None,
    remarks: Remarks,
    real_folder: Callable[[Path], Path],
) -> Iterator[tuple[Path, Path]]:
    """Each picture, with its name below ``out``."""
    is_in_out = cache(lambda folder: real_folder(folder).is_relative_to(out))
    for given in inputs:
        if not os.path.isdir(given):  # noqa: PTH112 - Path.is_dir raises inside a closed folder
            yield given, Path(given.name)
            continue
        found = {path: path.relative_to(given) for path in pictures_in(given, remarks)}
        # A retouched result may have lost its tag. In a subfolder for results, its name gives it away.
        expected = set()
        if inside := {path for path in found if is_in_out(path.parent)}:
            outside = [out / name for path, name in found.items() if path not in inside]
            expected = {_key(stem) for path in outside for stem in (path, path.with_suffix(""))}
        for path in inside:
            if names_us(path) or _stem_of_result(real_folder(path.parent) / path.name) in expected:
                del found[path]
        if masks and masks.is_relative_to(real_folder(given)):
            for path in [path for path in found if real_path(path).is_relative_to(masks)]:
                if masks != real_folder(given) or names_us(path):
                    del found[path]
        if not found:
            remarks.problems.append(f"{given} holds no pictures.")
        yield from found.items()


def _stems_beside_inputs(
    sources: Sequence[Path], targets: set[Path], real_folder: Callable[[Path], Path]
) -> set[str]:
    """Whatever lies beside an input may be someone's only copy, unless we wrote it."""
    places = {real_folder(path.parent) / path.name for path in sources}
    places |= {real_path(path) for path in sources if os.path.islink(path)}  # noqa: PTH114 - never raises
    return {
        stem
        for folder in {path.parent for path in places} & targets
        if folder.is_dir()
        for path in folder.iterdir()
        if (stem := _stem_of_result(path)) and (path in places or not names_us(path))
    }


def _candidates(name: Path, stem_is_shared: bool) -> Iterator[str]:
    if not stem_is_shared:
        yield name.stem
    yield name.name
    yield from (f"{name.name}.{number}" for number in count(2))
