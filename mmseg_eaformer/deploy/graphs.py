"""Adding to weights the ONNX graphs that the small install runs. They name the weights and hold none."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmseg.models import ResNet
from torch import nn

from eaformer.extras import import_onnx_package
from eaformer.prediction.judging import PATCH
from eaformer.prediction.network import STRIDE, View, canny_thresholds, network_inputs
from eaformer.prediction.weights import (
    BUNDLED_WEIGHTS,
    FROZEN_PREFIX,
    Graph,
    Weights,
    read_frozen_tensors,
    read_weights,
)

from ..models import EAFormer, GatedStrokeEncoder, PyramidEncoder, SubpixelHead
from .description import same_graphs
from .parts import JudgePart, StrokePart
from .quantising import quantise_convolutions, quantise_products
from .tracing import Input, trace
from .weights import build_model

# Runs of plain convolutions. Between a transformer's norms, converting to and fro would cost the gain.
_FAST_IN_INT8 = (ResNet, PyramidEncoder, GatedStrokeEncoder, SubpixelHead)


def _stored_name(traced_name: str) -> str:
    name = traced_name.removeprefix("model.")
    return name[name.index(FROZEN_PREFIX) :] if FROZEN_PREFIX in name else name


def export_part(part: nn.Module, inputs: dict[str, Input], outputs: list[str], tensors: Mapping) -> Graph:
    onnx = import_onnx_package("onnx")
    model = trace(part, inputs, outputs, lambda name: _stored_name(name) in tensors)
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    for port in graph.input[len(inputs) :]:
        if port.name in used:
            stored = tensors[name := _stored_name(port.name)]
            kind = onnx.helper.np_dtype_to_tensor_dtype(stored.dtype)
            weight = graph.initializer.add(name=name, data_type=kind, dims=stored.shape)
            weight.data_location = onnx.TensorProto.EXTERNAL
            weight.external_data.add(key="location", value="weights")  # a session is handed the values
            cast = onnx.helper.make_node("Cast", [name], [port.name], to=port.type.tensor_type.elem_type)
            graph.node.insert(0, cast)
    del graph.input[len(inputs) :]
    return as_graph(model)


def as_graph(model: Any) -> Graph:
    return Graph(model.SerializeToString(), [tensor.name for tensor in model.graph.initializer])


def _float_graphs(model: EAFormer, weights: Weights) -> dict[str, Graph]:
    def picture(step: int, *channels: int) -> torch.Tensor:
        return torch.zeros(
            (1, 11 * step, 19 * step, *channels), dtype=torch.uint8
        )  # several windows each way

    inputs = dict(rgb=Input(picture(STRIDE, 3), 1), edges=Input(picture(STRIDE)[None], 2))
    graphs = {"strokes.fp32": export_part(StrokePart(model), inputs, ["strokes", "hints"], weights.tensors)}
    if weights.has_judge:
        inputs, tensors = dict(rgb=Input(picture(PATCH, 3), 1)), weights.tensors | read_frozen_tensors()
        graphs["judge.fp32"] = export_part(JudgePart(model), inputs, ["opinion"], tensors)
        graphs["judge.int8"] = as_graph(quantise_products(graphs["judge.fp32"]))
    return graphs


def bundled_graphs(weights: Weights) -> dict[str, Graph]:
    """Those that suit any tuning of the bundled weights, which so needs no exporter."""
    bundled = read_weights(BUNDLED_WEIGHTS)
    suits = same_graphs(weights.description, bundled.description) and all(
        weights.tensors[name].dtype == tensor.dtype for name, tensor in bundled.tensors.items() if tensor.ndim
    )
    stale = None if weights.checksum == bundled.checksum else "strokes.int8"  # calibrated for those tensors
    return {name: graph for name, graph in bundled.graphs.items() if suits and name != stale}


def with_graphs(weights: Weights) -> Weights:
    ready = weights.graphs or bundled_graphs(weights)
    return replace(weights, graphs=ready or _float_graphs(build_model(weights), weights))


def with_int8(weights: Weights, crops: Iterable[np.ndarray]) -> Weights:
    """``weights`` have their graphs. The RGB ``crops`` of training pictures set the activations' ranges."""
    parts = build_model(weights).named_modules()
    prefixes = tuple(f"{name}." for name, part in parts if isinstance(part, _FAST_IN_INT8))
    canny = canny_thresholds(weights.description)
    padded = (network_inputs(View(crop), canny) for crop in crops)
    samples = ((rgb[None], edges[None, None]) for rgb, edges in padded)
    model = quantise_convolutions(weights.graphs["strokes.fp32"], weights.tensors, prefixes, samples)
    return replace(weights, graphs=weights.graphs | {"strokes.int8": as_graph(model)})
