"""Reading many files at once. The decoders and OpenCV release Python's lock, so threads are enough."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

from ..cores import usable_cores
from ..errors import InputError

_MOST_THREADS = 4  # each holds a decoded picture, and more would mostly wait for the lock

Item = TypeVar("Item")
Result = TypeVar("Result")


def read_each(
    read: Callable[[Item], Result], items: Sequence[Item], title: str | None = None
) -> tuple[list[Result], list[str]]:
    """The results in order, and a message for each item that fails. A ``title`` shows a progress bar."""

    def attempt(item: Item) -> Result | Exception:
        try:
            return read(item)
        except (InputError, OSError) as error:
            return InputError(str(error))  # without the traceback, which would keep the pixels alive

    pool = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
    try:
        attempts = pool.map(attempt, items)
        outcomes = list(tqdm(attempts, title, len(items), leave=False, disable=None) if title else attempts)
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest
    return (
        [outcome for outcome in outcomes if not isinstance(outcome, Exception)],
        [str(outcome) for outcome in outcomes if isinstance(outcome, Exception)],
    )
