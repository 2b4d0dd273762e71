"""Reading a public repository's files straight from git, so that no work tree is needed."""

import logging
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

logger = logging.getLogger(__name__)


class Repository:
    """The files of a clone's HEAD."""

    def __init__(self, clone: Path, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        listing = subprocess.check_output(["git", "-C", clone, "ls-tree", "-rz", "HEAD"], text=True)
        entries = [entry.split("\t", 1) for entry in listing.split("\0") if entry]
        self._hashes = {path: details.split()[2] for details, path in entries}

    def paths(self, folder: str, suffixes: str | tuple[str, ...]) -> list[str]:
        """The files at any depth under a folder whose names end in one of the lower-case suffixes."""
        return [path for path in self._hashes if path.startswith(folder) and path.lower().endswith(suffixes)]

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if the clone lacks them, as one made without large files does."""
        self._requests.write(f"{self._hashes[path]}\n".encode())
        self._requests.flush()
        *_, size = self._replies.readline().split()
        if size == b"missing":
            logger.warning("Left out %s, which is not in the clone.", path)
            return None
        return self._replies.read(int(size) + 1)[:-1]  # git adds a newline


@contextmanager
def open_repository(clones: Path, name: str) -> Iterator[Repository]:
    """GitHub's OWNER/NAME, kept in the folder `clones` as NAME and cloned if it is not there yet."""
    clone = clones / name.split("/")[1]
    if not clone.exists():
        address = f"https://github.com/{name}"
        subprocess.run(["git", "clone", "--bare", "--depth=1", address, clone], check=True)
    command = ["git", "-C", str(clone), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git:
        assert git.stdin and git.stdout
        yield Repository(clone, git.stdin, git.stdout)
