"""Sharing pictures with other processes."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

_POLL_SECONDS = 0.2

Item = TypeVar("Item")


class Shard(NamedTuple):
    number: int = 1  # 0 and ``total`` are the same shard, so that counting from 0 or from 1 covers them all
    total: int = 1


def _torchrun(name: str, default: int) -> int:
    return int(os.environ.get(name) or default)


def is_first_rank() -> bool:
    return _torchrun("RANK", 0) == 0


def own_share(items: Sequence[Item], shard: Shard) -> Sequence[Item]:
    """The shard, and of that, what torchrun leaves to this process."""
    items = items[(shard.number - 1) % shard.total :: shard.total]
    return items[_torchrun("RANK", 0) :: _torchrun("WORLD_SIZE", 1)]


@contextmanager
def leaving_together() -> Iterator[None]:
    """torchrun stops all its processes as soon as one fails, so none leaves before the others are done.

    It makes a folder for each process of a launch, side by side. Each leaves a mark in its own.
    """
    processes, error_file = _torchrun("LOCAL_WORLD_SIZE", 1), os.environ.get("TORCHELASTIC_ERROR_FILE")
    try:
        yield
    except KeyboardInterrupt:
        processes = 1
        raise
    finally:
        if processes > 1 and error_file and (folder := Path(error_file).parent).is_dir():
            (folder / "eaformer.done").touch()
            while len(list(folder.parent.glob("*/eaformer.done"))) < processes:
                time.sleep(_POLL_SECONDS)
