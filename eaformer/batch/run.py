"""Working on many pages at once, within a bound on memory."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from typing import NamedTuple

from ..errors import InputError
from ..images.documents import open_document
from ..images.pictures import count_pages
from .naming import Job
from .stamps import file_checksum
from .tasks import Outcome, Policy, Task, Work, attempt, describe

_MOST_WORKERS = 16  # Python's lock would stall more; further cores go to each worker's threads
_HUGE_PAGE = 16_000_000  # pixels: such a page has the memory and all the cores to itself
_PIXELS_PER_WORKER = 8_000_000  # pages in progress hold this much in all, or two of the largest if more
_PAGES_PER_WORKER = 2  # one in progress and one waiting, so that no worker idles between small pictures


class _Running(NamedTuple):
    pixels: int
    task: Task


def run_batch(jobs: Sequence[Job], work: Work, policy: Policy, cores: int) -> Generator[Outcome, None, None]:
    """An outcome for each page, as it is finished. Closing the generator waits only for the pages begun.

    Each page gets a core of its own, which is faster than all cores on one page after another.
    """
    workers = _count_workers(jobs, cores)
    work.start(cores // workers)
    return _outcomes(jobs, work, policy, cores, workers)


def _outcomes(
    jobs: Sequence[Job], work: Work, policy: Policy, cores: int, workers: int
) -> Generator[Outcome, None, None]:
    budget = max(workers * _PIXELS_PER_WORKER, 2 * _HUGE_PAGE)
    running: dict[Future[Outcome], _Running] = {}
    files = _OpenFiles()

    def finish_some() -> Iterator[Outcome]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            files.page_done(running.pop(future).task)
            yield future.result()

    pool = ThreadPoolExecutor(workers)
    try:
        for job in jobs:
            try:
                tasks = files.open(job)
            except Exception as error:
                yield Outcome((describe(error, str(job.source)),))
                continue
            for task in tasks:
                pixels = _pixel_count(task)
                is_huge = pixels >= _HUGE_PAGE
                share = budget if is_huge else pixels
                while (
                    len(running) >= _PAGES_PER_WORKER * workers
                    or sum(other.pixels for other in running.values()) + share > budget
                ):
                    yield from finish_some()
                future = pool.submit(attempt, task, work, policy, cores if is_huge else cores // workers)
                running[future] = _Running(share, task)
        while running:
            yield from finish_some()
    finally:
        pool.shutdown(cancel_futures=True)
        files.close()


def _count_workers(jobs: Sequence[Job], cores: int) -> int:
    most, pages = min(cores, _MOST_WORKERS), 0
    if len(jobs) >= most:
        return most
    for job in jobs:
        with suppress(InputError, MemoryError):  # reported when its turn comes
            pages += count_pages(job.source)
    return max(min(pages, most), 1)


def _pixel_count(task: Task) -> int:
    try:
        return max(task.document.pixel_count(task.index), 1)
    except (InputError, MemoryError):  # reading the page will report it
        return 1


class _OpenFiles:
    """Keeps each file open until its last page is done."""

    def __init__(self) -> None:
        self._closers: dict[Job, ExitStack] = {}
        self._pages_left: dict[Job, int] = {}

    def open(self, job: Job) -> list[Task]:
        with ExitStack() as stack:
            document = stack.enter_context(open_document(job.source))
            checksum = file_checksum(job.source)
            self._closers[job], self._pages_left[job] = stack.pop_all(), document.page_count
        return [Task(job, document, checksum, index) for index in range(document.page_count)]

    def page_done(self, task: Task) -> None:
        self._pages_left[task.job] -= 1
        if not self._pages_left[task.job]:
            del self._pages_left[task.job]
            self._closers.pop(task.job).close()

    def close(self) -> None:
        for closer in self._closers.values():
            closer.close()
