"""Training the judge's head on DINOv2's features, which are computed once a picture."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import tqdm

from eaformer.prediction.judging import shown_to_judge
from eaformer.prediction.weights import Weights, read_frozen_tensors
from eaformer.sessions import Session
from mmseg_eaformer.models.judge import cell_labels, cell_loss
from mmseg_eaformer.models.precision import precision_context

from .views import Labelled

_BATCH = 16  # pictures
_DROPPED_CHANNELS = 0.15


class Example(NamedTuple):
    features: Tensor  # (1, channels, h, w) bfloat16
    labels: Tensor  # (1, 1, 2 h, 2 w)


def example_maker(weights: Weights) -> Callable[[Labelled], Example]:
    """The features come from the int8 graph, which is the fastest and is what prediction runs."""
    graph = weights.graphs["judge.int8"]
    model = onnx.load_from_string(graph.onnx)
    del model.graph.output[:]
    model.graph.output.add(name=next(node for node in model.graph.node if node.op_type == "Conv").input[0])
    tensors = weights.tensors | read_frozen_tensors()
    session = Session(model.SerializeToString(), {name: tensors[name] for name in graph.tensor_names})

    def make(view: Labelled) -> Example:
        features = torch.from_numpy(session(shown_to_judge(view.rgb)[None])[0])
        area = torch.from_numpy(np.ascontiguousarray(view.area[::2, ::2]))[None]
        labels = cell_labels(area, [2 * side for side in features.shape[2:]])
        return Example(features.to(torch.bfloat16, memory_format=torch.channels_last), labels)

    return make


def fit_head(head: nn.Module, examples: Sequence[Example], epochs: int) -> None:
    torch.manual_seed(0)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(examples)).split(_BATCH)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, len(batches), pct_start=0.1)
    for batch in tqdm(batches, desc="Training the judge", disable=None):
        with precision_context("auto", torch.device("cpu")):
            logits = [_forward(head, examples[index].features) for index in batch.tolist()]
        losses = [
            cell_loss(own, examples[index].labels) for own, index in zip(logits, batch.tolist(), strict=True)
        ]
        optimiser.zero_grad()
        torch.stack(losses).mean().backward()
        optimiser.step()
        schedule.step()


def _forward(head: nn.Module, features: Tensor) -> Tensor:
    return head(features * F.dropout(torch.ones(features.shape[1], 1, 1), _DROPPED_CHANNELS))
