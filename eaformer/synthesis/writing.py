"""Writes generated scenes as a folder data set."""

import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2

from ..cores import usable_cores
from ..errors import InputError
from ..files import write_atomically
from ..images.pictures import encode_png
from ..labels.polygons import write_regions
from .generator import SceneGenerator, sample_seed

_SPLITS = ("train", "val")
_PARTS = ("images", "masks", "polygons")
_BATCH = 256  # samples queued at once, so that millions cost no memory and an interrupt takes effect soon
_worker_job: tuple[SceneGenerator, Path, int]


def write_dataset(generator: SceneGenerator, root: Path, count: int, seed: int = 0) -> Iterator[str]:
    """Checks ``root``, then returns an iterator that writes the samples and yields each one's split."""
    if count < 1:
        raise InputError(f"The number of pictures must be 1 or more, not {count}.")
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file, not a folder.")
    for split in _SPLITS:
        if (root / split).is_file() or any(path.is_file() for path in (root / split).rglob("*")):
            raise InputError(f"{root / split} already holds files. Remove it, or choose another folder.")
    for split in _SPLITS:
        for part in _PARTS:
            (root / split / part).mkdir(parents=True, exist_ok=True)
    return _write_samples(generator, root, count, seed)


def _write_samples(generator: SceneGenerator, root: Path, count: int, seed: int) -> Iterator[str]:
    cores = usable_cores()
    training = count - max(count // 10, min(1, count - 1))  # training needs a picture to validate on
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)  # OpenCV's thread pool does not survive a fork
    pool = ProcessPoolExecutor(min(cores, count), initializer=_start_worker, initargs=(generator, root, seed))
    try:
        for first in range(0, count, _BATCH):
            indices = range(first, min(first + _BATCH, count))
            yield from pool.map(_write_in_worker, indices, [_SPLITS[index >= training] for index in indices])
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(threads)


def _start_worker(generator: SceneGenerator, root: Path, seed: int) -> None:
    global _worker_job
    _worker_job = (generator, root, seed)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # finish the sample in hand; the parent stops the rest
    cv2.setNumThreads(0)


def _write_in_worker(index: int, split: str) -> str:
    generator, root, seed = _worker_job
    write_sample(generator, root / split, seed, index)
    return split


def write_sample(generator: SceneGenerator, folder: Path, seed: int, index: int) -> None:
    scene, stem = generator.generate(sample_seed(seed, index)), f"{index:07d}"
    write_regions(folder / "polygons" / f"{stem}.txt", scene.regions)
    write_atomically(folder / "masks" / f"{stem}.png", encode_png(scene.mask * 255))
    # The picture comes last, so that every picture has its labels even after a crash.
    write_atomically(folder / "images" / f"{stem}.png", encode_png(scene.image))
