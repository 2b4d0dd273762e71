"""The score in the header of a run's best weights, kept true when the validation labels change."""

import hashlib
from dataclasses import replace
from itertools import count
from pathlib import Path

from eaformer.files import write_atomically
from eaformer.prediction.predictor import Predictor
from eaformer.prediction.weights import read_weights
from eaformer.scoring.mask_scores import count_pixels
from eaformer.scoring.polygon_scores import count_words
from eaformer.scoring.scores import Counts, scores

from ..datasets.survey import Survey, read_sample
from ..deploy.weights import save_weights
from .hooks import headline_score


def validation_digest(validation: Survey) -> str:
    """Equal for sets on which any weights get the same score."""
    pictures = sorted(measured.digest for measured in validation.pictures)
    return hashlib.sha256("".join(pictures).encode()).hexdigest()


def score_again(weights: Path, validation: Survey) -> tuple[float, Path]:
    """Put the score on today's labels into the header. Returns it, and a copy of the file as it was.

    The copy is for a user who broke the labels by mistake, and whose weights would now be replaced.
    """
    earlier = read_weights(weights)
    score = _score(Predictor(earlier, precision="fp32"), validation)
    copies = (weights.with_suffix(f".earlier-{number}{weights.suffix}") for number in count(1))
    copy = next(path for path in copies if not path.exists())
    write_atomically(copy, weights.read_bytes(), durable=True)
    save_weights(replace(earlier, notes=earlier.notes | {"score": repr(score)}), weights)
    return score, copy


def _score(predictor: Predictor, validation: Survey) -> float:
    counts: list[Counts] = []
    for measured in validation.pictures:
        rgb, targets = read_sample(validation.dataset, measured.picture)
        predicted = predictor(rgb).mask > 0
        if "ori_regions" in targets:
            counts.append(count_words(predicted, targets["ori_regions"]))
        else:
            counts.append(count_pixels(predicted, targets["gt_seg_map"]))
    return headline_score(scores(counts))
