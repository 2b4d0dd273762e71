"""What ``eaformer predict`` makes of a page."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from threading import Lock

import cv2

from ..images.pages import Page
from ..prediction.predictor import Predictor
from .outputs import Kind, Picture, Result, overlay
from .tasks import Recipe, Task


class Predicting:
    def __init__(self, make_predictor: Callable[..., Predictor], kinds: Collection[Kind]) -> None:
        """``make_predictor`` takes ``threads``."""
        self.kinds = kinds
        self._make_predictor, self._lock = cache(make_predictor), Lock()

    def _predictor(self, threads: int) -> Predictor:
        with self._lock:
            return self._make_predictor(threads=threads)

    def start(self, threads: int) -> None:
        self._fingerprint = self._predictor(threads).fingerprint

    def recipe(self, task: Task, threads: int) -> Recipe:
        return Recipe(self._fingerprint, partial(self._results, task, threads))

    def _results(
        self, task: Task, threads: int, page: Page, kinds: Collection[Kind]
    ) -> Iterator[tuple[Kind, Result]]:
        prediction = self._predictor(threads)(page.rgb)
        if Kind.MASK in kinds:
            yield Kind.MASK, Picture(prediction.mask)
        if Kind.OVERLAY in kinds:
            yield Kind.OVERLAY, Picture(overlay(page.rgb, prediction.mask))
        if Kind.PROBABILITY in kinds:
            yield Kind.PROBABILITY, Picture(cv2.convertScaleAbs(prediction.probability, alpha=255))
        if Kind.WORDS in kinds:
            from .labelme import labelme_document

            yield Kind.WORDS, labelme_document(prediction.words, task, page.rgb)
        if page.original:
            from ..editing.effects import find_effects
            from ..editing.erasing import erase

            pixels, profile = page.original
            yield Kind.ERASED, Picture(erase(pixels, find_effects(pixels, prediction.mask)), profile)
