"""Predicting many files, several at a time."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import torch

from ..errors import InputError
from ..io.pictures import count_pages, read_pages
from .naming import Job
from .outputs import overlay, write_output
from .predictor import Predictor

_MOST_WORKERS = 4  # each holds a picture in memory, and Python's lock would stall more


@dataclass(frozen=True)
class BatchRun:
    predictor: Predictor
    overlay: bool = False
    probability: bool = False
    skip_existing: bool = False

    def _targets(self, stem: str) -> dict[str, Path]:
        extras = [kind for kind in ("overlay", "probability") if getattr(self, kind)]
        return {kind: Path(f"{stem}.{kind}.png") for kind in extras} | {"mask": Path(f"{stem}.png")}

    def _predict_file(self, job: Job) -> None:
        pages = count_pages(job.source)
        stems = [f"{job.stem}.page{page + 1:03d}" for page in range(pages)] if pages > 1 else [str(job.stem)]
        targets = [self._targets(stem) for stem in stems]
        done = [self.skip_existing and all(path.exists() for path in paths.values()) for paths in targets]
        if all(done):
            return
        for rgb, paths, skip in zip(read_pages(job.source), targets, done, strict=True):
            if skip:
                continue
            try:
                prediction = self.predictor(rgb)
            except InputError as error:
                raise InputError(f"{job.source}: {error}") from error
            if self.overlay:
                write_output(paths["overlay"], overlay(rgb, prediction.mask))
            if self.probability:
                write_output(paths["probability"], cv2.convertScaleAbs(prediction.probability, alpha=255))
            write_output(paths["mask"], prediction.mask)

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
        cores = torch.get_num_threads()
        workers = max(min(len(jobs), max(cores, 2), _MOST_WORKERS), 1)
        torch.set_num_threads(max(cores // workers, 1))
        pool = ThreadPoolExecutor(workers)
        try:
            yield from pool.map(self._attempt, jobs)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(cores)
