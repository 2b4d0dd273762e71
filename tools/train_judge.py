"""Train the judge of a weights file, and weigh its opinion against the stroke network's.

    python tools/train_judge.py DATA --weights strokes.safetensors -o judged.safetensors

DATA is the folder of docs/model-card.md. The head learns from the training splits, and the verdict is
fitted on the held-back ones. It takes about half an hour on one core, and 7 GB of memory.
"""

import argparse
import copy
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from judge_training import views
from judge_training.head import example_maker, fit_head
from judge_training.looks import looks_at
from judge_training.verdict import fit_verdict, labelled_groups
from tqdm import tqdm

from eaformer import Predictor
from eaformer.prediction.weights import Weights, read_weights
from mmseg_eaformer.deploy.weights import build_model, save_weights, weights_of

_HELD_BACK_SCENES = 0.15  # of the generated scenes that the head learns from


def with_head(weights: Weights, data: Path, epochs: int, share: float) -> Weights:
    random = np.random.default_rng(0)
    predictor, unjudged = (Predictor(weights, "cpu", scale=scale) for scale in (None, 0.75))
    pictures = chain(
        views.labelled(data, "train", random, share),
        views.generated(data, 100, share),
        views.model_labelled(data, unjudged, random, share),
    )
    looks = (look for view in pictures for look in looks_at(view, predictor, random))
    examples = list(map(example_maker(weights), tqdm(looks, desc="Features", disable=None)))
    model = build_model(weights)
    for layer in model.neck.judge.head[::2]:
        layer.reset_parameters()
    fit_head(model.neck.judge.head.requires_grad_(), examples, epochs)
    return replace(weights, tensors=weights_of(weights.description, model.state_dict()).tensors)


def with_verdict(weights: Weights, data: Path, share: float) -> Weights:
    predictor = Predictor(weights, "cpu")
    pictures = chain(
        views.labelled(data, "val", np.random.default_rng(1), share),
        views.generated(data, 900, _HELD_BACK_SCENES * share),
    )
    groups = (labelled_groups(predictor, view) for view in tqdm(pictures, desc="Verdict", disable=None))
    description = copy.deepcopy(weights.description)
    description["test_cfg"]["verdict"] = fit_verdict(groups)
    return replace(weights, description=description)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA")
    add("--weights", type=Path, required=True, help="from `eaformer export --calibration`")
    add("-o", "--out", type=Path, required=True, metavar="FILE.safetensors")
    add("--epochs", type=int, default=3, help="0 keeps the head, and fits only the verdict (default: 3)")
    add("--share", type=float, default=1, help="use this share of the usual number of pictures")
    args = parser.parse_args()
    weights = read_weights(args.weights)
    if args.epochs:
        weights = with_head(weights, args.data, args.epochs, args.share)
    save_weights(weights := with_verdict(weights, args.data, args.share), args.out)
    print(f"For the config's test_cfg: verdict={weights.description['test_cfg']['verdict']}")


if __name__ == "__main__":
    main()
