"""The mask or polygon file that a user gives for each page, paired by name as a data set's labels are."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..images.orientation import UPRIGHT
from ..images.pages import Page
from ..images.pictures import count_pages
from ..labels.alignment import Frame
from ..labels.pairing import Label, LabelledPicture, pair, raise_problems
from .naming import Job, page_suffix
from .stamps import names_us
from .tasks import Task


def _page_path(job: Job, suffix: str) -> Path:
    """A page of several stands in as a picture of its own, named like its results."""
    return job.source.with_name(f"{job.stem.name}{suffix}.png") if suffix else job.source


def pages_by_name(jobs: Sequence[Job]) -> dict[str, Path]:
    pages: dict[str, Path] = {}
    for job in jobs:
        count = 1
        with suppress(InputError, MemoryError):  # reported when its turn comes
            count = count_pages(job.source)
        for index in range(count):
            path = _page_path(job, page_suffix(index, count))
            name = job.name.with_name(path.name).as_posix()
            # The same name in two input folders: the second one's results have a number, and so has its file.
            pages[job.name.with_name(f"{job.stem.name}.png").as_posix() if name in pages else name] = path
    return pages


class Companions:
    def __init__(
        self, pages: dict[str, Path], masks: Iterable[Label], polygons: Iterable[Label], missing: str
    ) -> None:
        """``missing`` is the message for a page that has none."""
        pairing = pair(pages, masks, polygons)
        raise_problems(pairing.problems)
        self._found, self._missing = {picture.path: picture for picture in pairing.labelled}, missing

    def of(self, task: Task) -> LabelledPicture:
        if found := self._found.get(_page_path(task.job, task.page_suffix)):
            return found
        raise InputError(self._missing)


def frame_of(task: Task, page: Page) -> Frame:
    return Frame(task.job.source, page.rgb.shape[:2], page.orientation)


def orientation_followed(path: Path, page: Page, given: str | None) -> str | None:
    """A file that began as our result follows the picture as displayed."""
    return given or ("displayed" if page.orientation == UPRIGHT or names_us(path) else None)
