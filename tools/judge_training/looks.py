"""The questions that prediction puts to the judge: whole pictures, and close looks at small groups."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eaformer import Predictor
from eaformer.labels.masks import BACKGROUND, TEXT
from eaformer.prediction.judging import shown_closely, shown_to_judge
from eaformer.prediction.network import HINT_STRIDE, Logits
from eaformer.prediction.verdict import Groups, is_closer

from .views import Labelled

_BOLDNESS = 1  # log-odds; the stroke network makes fewer false marks on pictures that it was trained on
_CLOSE_LOOKS = {TEXT: 1, BACKGROUND: 2}  # the most for a picture


class Look(NamedTuple):
    shown: np.ndarray  # RGB in whole patches
    area: np.ndarray  # labels, at the size of the hints
    ink: np.ndarray  # where the stroke network sees letters, and so the answer matters


def looks_at(view: Labelled, predictor: Predictor, random: np.random.Generator) -> Iterator[Look]:
    logits, opinion = predictor.unjudged_logits(view.rgb)
    groups = Groups(Logits(logits.strokes + _BOLDNESS, logits.hints))
    area = view.area[::HINT_STRIDE, ::HINT_STRIDE]
    yield Look(shown_to_judge(view.rgb), area, groups.ink)
    if opinion is None:
        return
    owners, labels = groups.numbers[groups.ink], area[groups.ink]
    sizes = np.bincount(owners, minlength=groups.count)
    for label, most in _CLOSE_LOOKS.items():
        alike = np.flatnonzero(2 * np.bincount(owners, labels == label, groups.count) > sizes)
        # Drawn by size, or nearly all would be specks.
        chosen = alike[np.argsort(random.exponential(1 / sizes[alike]))[:most]]
        for window in map(groups.window_round, chosen.tolist()):
            if is_closer(window, opinion):
                yield Look(shown_closely(view.rgb, window), area[window], groups.ink[window])
