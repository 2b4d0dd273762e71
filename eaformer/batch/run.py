"""Predicting many files, several at a time."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
import torch

from ..editing.effects import find_effects
from ..editing.erasing import erase
from ..errors import InputError
from ..images.originals import Original, read_originals
from ..images.pictures import count_pages, read_pages
from ..prediction.predictor import Predictor
from .labelme import write_labelme
from .naming import Job
from .outputs import overlay, write_output

_MOST_WORKERS = 4  # each holds a picture in memory, and Python's lock would stall more
_LARGE_PICTURE = 16_000_000  # pixels


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@dataclass(frozen=True)
class BatchRun:
    predictor: Predictor
    overlay: bool = False
    probability: bool = False
    skip_existing: bool = False
    words: bool = False
    erased: bool = False
    _cores: int = field(default_factory=torch.get_num_threads, init=False)
    _large_turn: Lock = field(default_factory=Lock, init=False)

    def _targets(self, stem: str) -> dict[str, Path]:
        extras = [kind for kind in ("overlay", "probability", "erased") if getattr(self, kind)]
        targets = {kind: Path(f"{stem}.{kind}.png") for kind in extras} | {"mask": Path(f"{stem}.png")}
        return targets | ({"words": Path(f"{stem}.json")} if self.words else {})

    def _predict_file(self, job: Job) -> None:
        pages = count_pages(job.source)
        stems = [f"{job.stem}.page{page + 1:03d}" for page in range(pages)] if pages > 1 else [str(job.stem)]
        targets = [self._targets(stem) for stem in stems]
        done = [self.skip_existing and all(path.exists() for path in paths.values()) for paths in targets]
        if all(done):
            return
        originals = read_originals(job.source) if self.erased else iter(())
        for rgb, paths, is_done in zip(read_pages(job.source), targets, done, strict=True):
            if is_done:
                next(originals, None)
                continue
            with self._turn(rgb):
                self._predict_page(job, rgb, originals, paths)

    @contextmanager
    def _turn(self, rgb: np.ndarray) -> Iterator[None]:
        """Large pictures go one at a time, with all the cores, which bounds the memory."""
        if rgb.shape[0] * rgb.shape[1] < _LARGE_PICTURE:
            yield
            return
        with self._large_turn, _threads(self._cores):
            yield

    def _predict_page(
        self, job: Job, rgb: np.ndarray, originals: Iterator[Original], paths: dict[str, Path]
    ) -> None:
        try:
            prediction = self.predictor(rgb)
        except InputError as error:
            raise InputError(f"{job.source}: {error}") from error
        if self.overlay:
            write_output(paths["overlay"], overlay(rgb, prediction.mask))
        if self.probability:
            write_output(paths["probability"], cv2.convertScaleAbs(prediction.probability, alpha=255))
        write_output(paths["mask"], prediction.mask)
        if self.erased:
            original = next(originals)  # decoded only now that the network has freed its memory
            hole = find_effects(original.pixels, prediction.mask)
            write_output(paths["erased"], erase(original.pixels, hole), original.icc_profile)
        if self.words:
            write_labelme(paths["words"], prediction.words, job.source, rgb.shape)

    def _attempt(self, job: Job) -> str | None:
        try:
            self._predict_file(job)
        except (InputError, OSError) as error:
            return str(error)
        return None

    def __call__(self, jobs: Sequence[Job]) -> Generator[str | None, None, None]:
        """For each job in turn, what went wrong, or ``None``.

        One worker reads or writes while another runs the network. They divide the cores between them,
        which is faster than all cores on one picture.
        """
        workers = max(min(len(jobs), max(self._cores, 2), _MOST_WORKERS), 1)
        with _threads(max(self._cores // workers, 1)):
            pool = ThreadPoolExecutor(workers)
            try:
                yield from pool.map(self._attempt, jobs)
            finally:
                pool.shutdown(cancel_futures=True)
