"""Weighing the judge's opinion against the stroke network's own, on pictures that neither has seen."""

from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F

from eaformer import Predictor
from eaformer.images.morphology import dilate
from eaformer.labels.masks import IGNORE, TEXT
from eaformer.prediction.verdict import Groups

from .views import Labelled

_TOLERANCE = 3  # pixels by which strokes may stick out of a word's polygon
_RIDGE = 1e-4
_BENEFIT_OF_DOUBT = 0.6  # log-odds; on held-back photos it finds more words and marks no more in error


def labelled_groups(predictor: Predictor, view: Labelled) -> np.ndarray | None:
    """A row for each group of strokes: its evidence, the share of it that is text, and its weight."""
    logits, opinion = predictor.unjudged_logits(view.rgb)
    if opinion is None:
        return None
    groups = Groups(logits)
    evidence = groups.evidence(opinion)[0]
    known = (logits.strokes > 0) & ~dilate(view.area == IGNORE, _TOLERANCE)
    rows, columns = np.nonzero(known)
    owners, is_text = groups.numbers[rows // 2, columns // 2], dilate(view.area == TEXT, _TOLERANCE)[known]
    sizes, text = (np.bincount(owners, weights, len(evidence)) for weights in (None, is_text))
    # A large mistake counts for more than a speck, and a page's thousand words for no more than a sign's ten.
    weights = np.sqrt(sizes / known.size) / np.sqrt((sizes > 0).sum().clip(1))
    return np.column_stack([evidence, text / np.maximum(sizes, 1), weights])[sizes > 0]


def fit_verdict(groups: Iterable[np.ndarray | None]) -> list[float]:
    """Logistic regression: the weights of the evidence, for ``test_cfg.verdict``."""
    table = torch.from_numpy(np.concatenate([rows for rows in groups if rows is not None]))
    evidence, is_text, weights = table[:, :-2], table[:, -2], table[:, -1] / table[:, -1].mean()
    verdict = torch.zeros(evidence.shape[1], dtype=table.dtype, requires_grad=True)
    optimiser = torch.optim.LBFGS([verdict], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = F.binary_cross_entropy_with_logits(evidence @ verdict, is_text, weights)
        (value := value + _RIDGE * verdict[1:].square().sum()).backward()
        return value

    optimiser.step(loss)
    intercept, *slopes = verdict.tolist()
    return [round(weight, 3) for weight in (intercept + _BENEFIT_OF_DOUBT, *slopes)]
