"""Training the judge's head on DINOv2's features, which are computed once a picture."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import onnx
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import tqdm

from eaformer.labels.masks import IGNORE, TEXT
from eaformer.prediction.weights import Weights, read_frozen_tensors
from eaformer.sessions import Session
from mmseg_eaformer.models.judge import cell_labels, cell_loss
from mmseg_eaformer.models.precision import precision_context

from .looks import Look

_BATCH = 16  # pictures
_DROPPED_CHANNELS = 0.15
# Only the opinion on strokes decides anything, and in most photos they fill few cells.
_INK_WEIGHT = 0.5
_FEW_CELLS = 16  # a picture with fewer inked cells counts for less


class Example(NamedTuple):
    features: Tensor  # (1, channels, h, w) bfloat16
    labels: Tensor  # (1, 1, 2 h, 2 w)
    inked: Tensor  # the same shape: the cells in which the stroke network sees letters


def example_maker(weights: Weights) -> Callable[[Look], Example]:
    """The features come from the int8 graph, which is the fastest and is what prediction runs."""
    graph = weights.graphs["judge.int8"]
    model = onnx.load_from_string(graph.onnx)
    del model.graph.output[:]
    model.graph.output.add(name=next(node for node in model.graph.node if node.op_type == "Conv").input[0])
    tensors = weights.tensors | read_frozen_tensors()
    session = Session(model.SerializeToString(), {name: tensors[name] for name in graph.tensor_names})

    def make(look: Look) -> Example:
        features = torch.from_numpy(session(look.shown[None])[0])
        cells = [2 * side for side in features.shape[2:]]
        labels, inked = (cell_labels(torch.tensor(layer)[None], cells) for layer in (look.area, look.ink))
        return Example(features.to(torch.bfloat16, memory_format=torch.channels_last), labels, inked == TEXT)

    return make


def fit_head(head: nn.Module, examples: Sequence[Example], epochs: int) -> None:
    torch.manual_seed(0)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(examples)).split(_BATCH)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, len(batches), pct_start=0.1)
    for batch in tqdm(batches, desc="Training the judge", disable=None):
        losses = [_loss(head, examples[index]) for index in batch.tolist()]
        optimiser.zero_grad()
        torch.stack(losses).mean().backward()
        optimiser.step()
        schedule.step()


def _loss(head: nn.Module, example: Example) -> Tensor:
    features, labels, inked = example
    with precision_context("auto", torch.device("cpu")):
        logits = head(features * F.dropout(torch.ones(features.shape[1], 1, 1), _DROPPED_CHANNELS))
    on_ink = cell_loss(logits, labels.masked_fill(~inked, IGNORE))
    return cell_loss(logits, labels) + _INK_WEIGHT * on_ink * (inked.sum() / _FEW_CELLS).clamp(max=1)
