"""What ``eaformer predict`` makes of a page."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from threading import Lock

import cv2

from ..images.pages import Page
from ..prediction.predictor import Predictor
from .editing import erased_picture, layer_picture, visible_pixels
from .outputs import Kind, Picture, Result, overlay
from .tasks import Recipe, Task
from .within import Within


class Predicting:
    def __init__(
        self,
        make_predictor: Callable[..., Predictor],
        kinds: Collection[Kind],
        with_effects: bool = False,
        within: Within | None = None,
    ) -> None:
        """``make_predictor`` takes ``threads``."""
        self.kinds, self._with_effects, self._within = kinds, with_effects, within
        self.needs_original = with_effects or Kind.ERASED in kinds or Kind.LAYER in kinds
        self._make_predictor, self._lock = cache(make_predictor), Lock()

    def _predictor(self, threads: int) -> Predictor:
        with self._lock:
            return self._make_predictor(threads=threads)

    def start(self, threads: int) -> None:
        self._fingerprint = self._predictor(threads).fingerprint

    def recipe(self, task: Task, threads: int) -> Recipe:
        settings = self._fingerprint, self._with_effects, self._within and self._within.settings(task)
        return Recipe(settings, partial(self._results, task, threads))

    def _results(
        self, task: Task, threads: int, page: Page, kinds: Collection[Kind]
    ) -> Iterator[tuple[Kind, Result]]:
        """One at a time, so that only one is in memory. What only some runs need is imported late."""
        predictor, part = self._predictor(threads), self._within and self._within.part(task, page)
        pixels = visible_pixels(page)
        prediction = predictor(pixels, box=part.box).within(part.keep) if part else predictor(pixels)
        mask = prediction.effects if self._with_effects else prediction.mask
        if Kind.MASK in kinds:
            yield Kind.MASK, Picture(mask)
        if Kind.OVERLAY in kinds:
            yield Kind.OVERLAY, Picture(overlay(page.rgb, mask))
        if Kind.PROBABILITY in kinds:
            yield Kind.PROBABILITY, Picture(cv2.convertScaleAbs(prediction.probability, alpha=255))
        if Kind.WORDS in kinds:
            from .labelme import labelme_document

            yield Kind.WORDS, labelme_document(prediction.words, task, page.rgb)
        if Kind.BILEVEL in kinds:
            from ..editing.bilevel import bilevel

            ink = bilevel(page.rgb, prediction.logits)
            yield Kind.BILEVEL, Picture(~(ink & part.keep if part else ink))
        if Kind.ERASED in kinds:
            yield Kind.ERASED, erased_picture(page, prediction.effects)
        if Kind.LAYER in kinds:
            yield Kind.LAYER, layer_picture(page, prediction.strokes, prediction.effects)
