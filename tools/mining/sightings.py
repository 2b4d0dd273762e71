"""What a model sees in a picture before its judge drops anything, and how far the judge believes it."""

from dataclasses import dataclass

import cv2
import numpy as np

from eaformer import Predictor
from eaformer.editing.words import group_words
from eaformer.images.morphology import dilate
from eaformer.images.resizing import resized
from eaformer.labels.regions import Region
from eaformer.prediction.judging import shown_to_judge, weigh_evidence
from eaformer.prediction.network import AREA, CORES, View
from eaformer.prediction.scales import at_every_scale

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


def look(predictor: Predictor, rgb: np.ndarray) -> Sighting:
    logits = at_every_scale(predictor.run, View(rgb), predictor.passes)
    groups, evidence = weigh_evidence(predictor.backend.judge, rgb, logits)
    belief = (evidence @ np.array(predictor.verdict))[groups].repeat(2, 0).repeat(2, 1)
    cores, area = (resized(logits.hints[..., hint], rgb.shape) for hint in (CORES, AREA))
    return Sighting(logits.strokes, cores, area > 0, belief[: rgb.shape[0], : rgb.shape[1]])


def is_textless(predictor: Predictor, rgb: np.ndarray) -> bool:
    seen = look(predictor, rgb)
    may_be_text = (seen.strokes > 0) & (seen.belief > REJECTED)
    return not may_be_text.any() and predictor.backend.judge(shown_to_judge(rgb)).max() < 0


def outlines(flags: np.ndarray, ignored: bool) -> list[Region]:
    contours = cv2.findContours(flags.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    polygons = (cv2.approxPolyDP(contour, 1, closed=True)[:, 0] for contour in contours)
    return [Region(points.astype(np.float32), ignored=ignored) for points in polygons if len(points) > 2]


def model_labelled_regions(predictor: Predictor, rgb: np.ndarray, seen: Sighting) -> list[Region]:
    """The words that both networks believe in. What only one of them takes for text is ignored."""
    ink = seen.strokes > 0
    words = group_words((ink & (seen.belief > BELIEVED)).view(np.uint8), seen.strokes, seen.cores)
    regions = [
        Region(word.polygon, ignored=min(cv2.minAreaRect(word.polygon)[1]) < _LEAST_LEGIBLE) for word in words
    ]
    unsure = dilate(ink & (seen.belief > REJECTED) & (seen.belief <= BELIEVED), 3)
    overlooked = resized(predictor.backend.judge(shown_to_judge(rgb)), rgb.shape) > _JUDGE_SEES_TEXT
    return regions + outlines(unsure | overlooked & ~dilate(seen.area, _JUDGE_BLUR), ignored=True)
