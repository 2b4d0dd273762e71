"""What a model sees in a picture before its judge drops anything, and how far the judge believes it."""

from dataclasses import dataclass

import cv2
import numpy as np

from eaformer import Predictor
from eaformer.editing.words import group_words
from eaformer.errors import InputError
from eaformer.images.morphology import dilate
from eaformer.images.resizing import resized
from eaformer.labels.regions import Region
from eaformer.prediction.judging import ask_judge
from eaformer.prediction.network import AREA, CORES, View
from eaformer.prediction.scales import at_every_scale
from eaformer.prediction.verdict import Groups

# Log-odds of the verdict. On sheets of marks outside the labels, nearly all above the first were text.
BELIEVED, REJECTED = 1.3, -1.0
_LEAST_LEGIBLE = 9  # pixels of a word's height
_JUDGE_SEES_TEXT = 0.5  # log-odds
_JUDGE_BLUR = 6  # pixels by which its coarse opinion spills over a word's area


@dataclass(frozen=True)
class Sighting:
    """Arrays of the picture's size."""

    strokes: np.ndarray  # log-odds
    cores: np.ndarray  # log-odds
    area: np.ndarray  # bool
    belief: np.ndarray  # on strokes, the verdict on their group
    opinion: np.ndarray  # the judge's own log-odds


def look(predictor: Predictor, rgb: np.ndarray) -> Sighting:
    """The judge does not steer the passes here, so the words missed are the stroke network's own misses."""
    logits = at_every_scale(predictor.run, View(rgb), predictor.passes)
    opinion = ask_judge(predictor.backend.judge, rgb)
    if opinion is None:
        raise InputError(f"A picture of {rgb.shape[1]}×{rgb.shape[0]} is too small to judge.")
    groups = Groups(logits)
    verdicts = groups.evidence(opinion)[0] @ np.array(predictor.verdict)
    belief = verdicts[groups.numbers].repeat(2, 0).repeat(2, 1)
    cores, area = (resized(logits.hints[..., hint], rgb.shape) for hint in (CORES, AREA))
    belief, judged = belief[: rgb.shape[0], : rgb.shape[1]], resized(opinion.log_odds, rgb.shape)
    return Sighting(logits.strokes, cores, area > 0, belief, judged)


def is_textless(seen: Sighting) -> bool:
    return not ((seen.strokes > 0) & (seen.belief > REJECTED)).any() and seen.opinion.max() < 0


def outlines(flags: np.ndarray, ignored: bool) -> list[Region]:
    contours = cv2.findContours(flags.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    polygons = (cv2.approxPolyDP(contour, 1, closed=True)[:, 0] for contour in contours)
    return [Region(points.astype(np.float32), ignored=ignored) for points in polygons if len(points) > 2]


def model_labelled_regions(seen: Sighting) -> list[Region]:
    """The words that both networks believe in. What only one of them takes for text is ignored."""
    ink = seen.strokes > 0
    words = group_words((ink & (seen.belief > BELIEVED)).view(np.uint8), seen.strokes, seen.cores)
    regions = [
        Region(word.polygon, ignored=min(cv2.minAreaRect(word.polygon)[1]) < _LEAST_LEGIBLE) for word in words
    ]
    unsure = dilate(ink & (seen.belief > REJECTED) & (seen.belief <= BELIEVED), 3)
    overlooked = seen.opinion > _JUDGE_SEES_TEXT
    return regions + outlines(unsure | overlooked & ~dilate(seen.area, _JUDGE_BLUR), ignored=True)
