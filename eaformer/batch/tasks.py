"""One page's way from its file to its results."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ..errors import InputError
from ..files import write_atomically
from ..images.documents import Document, page_name
from ..images.pages import Page
from .naming import Job, page_suffix
from .outputs import Kind, Result, encode
from .stamps import Stamp, Standing, checksum, objection, standing

# OpenCV, ONNX Runtime and torch each have errors of their own for it.
_NO_MEMORY = re.compile(r"out of memory|insufficient memory|bad_alloc|(failed to|can't) allocate", re.I)


@dataclass(frozen=True)
class Task:
    job: Job
    document: Document
    file_checksum: str
    index: int  # of the page

    @property
    def name(self) -> str:
        return page_name(self.job.source, self.index, self.document.page_count)

    @property
    def page_suffix(self) -> str:
        return page_suffix(self.index, self.document.page_count)

    def path(self, kind: Kind) -> Path:
        return Path(f"{self.job.stem}{self.page_suffix}{kind.value}")


class Recipe(NamedTuple):
    """How one page's results are made."""

    settings: object  # its repr tells apart all that shapes them, other than the page itself
    make: Callable[[Page, Collection[Kind]], Iterator[tuple[Kind, Result]]]


class Work(Protocol):
    """What a command does to each page."""

    @property
    def kinds(self) -> Collection[Kind]: ...

    @property
    def needs_original(self) -> bool: ...

    def start(self, threads: int) -> None:
        """Called once, so that what would fail every page fails the command."""

    def recipe(self, task: Task, threads: int) -> Recipe: ...


class Policy(NamedTuple):
    skip_existing: bool = False
    overwrite: bool = False


class Outcome(NamedTuple):
    problems: tuple[str, ...] = ()
    skipped: bool = False
    further_pages: int = 0  # given once for each file, so that a progress bar can count them


def attempt(task: Task, work: Work, policy: Policy, threads: int) -> Outcome:
    """Whatever goes wrong costs only this page."""
    problems: list[str] = []
    try:
        skipped = not _write_results(task, work, policy, threads, problems) and not problems
    except Exception as error:
        problems.append(describe(error, task.name))
        skipped = False
    return Outcome(tuple(problems), skipped, task.document.page_count - 1 if task.index == 0 else 0)


def describe(error: Exception, name: str) -> str:
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return f"{name}: there is not enough memory for this picture. Shrink it, or cut it into parts."
    cause = str(error) if isinstance(error, InputError | OSError) else f"{type(error).__name__}: {error}"
    return cause if cause.startswith(name) else f"{name}: {cause}"


def _write_results(task: Task, work: Work, policy: Policy, threads: int, problems: list[str]) -> bool:
    """Whether there was anything to write."""
    recipe, source = work.recipe(task, threads), checksum(task.file_checksum, task.index)
    stamps = {kind: Stamp(source, checksum(recipe.settings, kind.name)) for kind in work.kinds}

    def may_write(kind: Kind, found: Standing) -> bool:
        if not policy.overwrite and (reason := objection(task.path(kind), found)):
            problems.append(reason)
            return False
        return not (policy.skip_existing and found is Standing.CURRENT)

    before = {kind: standing(task.path(kind), stamp) for kind, stamp in stamps.items()}
    wanted = {kind for kind, found in before.items() if may_write(kind, found)}
    # One picture's overlay beside another's mask would pass for a pair.
    if not wanted or (Standing.OTHER_INPUT in before.values() and not policy.overwrite):
        return False
    page = task.document.read(task.index, with_original=work.needs_original)
    for kind, result in recipe.make(page, wanted):
        data = encode(result, stamps[kind], page.dpi)
        if may_write(kind, standing(task.path(kind), stamps[kind])):  # someone may have saved it meanwhile
            write_atomically(task.path(kind), data)
    return True
