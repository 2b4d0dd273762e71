"""A set's scores, and how far they depend on which pictures happen to be in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eaformer.scoring.scores import Counts, picture_score, scores

from .sets import Kind
from .word_matching import WordMatches, word_fscore

MARKED_SHARE = 1 / 5000  # of a textless picture's pixels; fewer are a speck that nobody sees
RESAMPLES = 1000
PERCENTILES = (2.5, 97.5)


@dataclass(frozen=True)
class Result:
    """What was counted in one picture."""

    name: str
    pixels: int
    counts: Counts
    words: WordMatches | None = None

    @property
    def marked_share(self) -> float:
        return self.counts.predicted / self.pixels

    def score(self, kind: Kind) -> float:
        """In percent, for ranking the pictures of a set. Higher is better."""
        return 100 * (1 - self.marked_share) if kind == "textless" else picture_score(self.counts)[1]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None


Measure = Callable[[Sequence[Result]], float]


def _pooled(name: str) -> Measure:
    return lambda results: scores([result.counts for result in results])[name]


def _pictures_marked(results: Sequence[Result]) -> float:
    return 100 * float(np.mean([result.marked_share > MARKED_SHARE for result in results]))


def _mean_iou(results: Sequence[Result]) -> float:
    return float(np.mean([result.score("cases") for result in results]))


def _word_fscore(results: Sequence[Result]) -> float:
    return word_fscore([result.words for result in results if result.words])


MEASURES: dict[Kind, dict[str, Measure]] = {
    "textless": {"pictures marked": _pictures_marked},
    "polygons": {"pixel precision": _pooled("PixelPrecision"), "word recall": _pooled("WordRecall")},
    "masks": {"fgIoU": _pooled("fgIoU")},
    "cases": {"mean IoU": _mean_iou},
}


def estimate_all(kind: Kind, results: Sequence[Result]) -> dict[str, Estimate]:
    estimates = {name: bootstrap(measure, results) for name, measure in MEASURES[kind].items()}
    if any(result.words for result in results):
        estimates["word F-score"] = bootstrap(_word_fscore, results)
    if kind == "cases":  # no resample can be worse than the worst, so an interval would mislead
        estimates["worst IoU"] = Estimate(min(result.score(kind) for result in results), None)
    return estimates


def bootstrap(measure: Measure, results: Sequence[Result]) -> Estimate:
    """Whole pictures are resampled, since the errors within one are far from independent."""
    draws = np.random.default_rng(0).integers(len(results), size=(RESAMPLES, len(results)))
    values = [measure([results[index] for index in draw]) for draw in draws.tolist()]
    low, high = np.percentile(values, PERCENTILES).tolist()
    return Estimate(measure(results), (low, high))
