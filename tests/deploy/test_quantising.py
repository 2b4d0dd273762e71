from collections import OrderedDict

import numpy as np
import pytest
import torch
from torch import nn

from eaformer.prediction.weights import BUNDLED_WEIGHTS, read_weights
from eaformer.sessions import Session
from mmseg_eaformer.deploy.graphs import as_graph, export_part
from mmseg_eaformer.deploy.quantising import quantise_convolutions
from mmseg_eaformer.deploy.tracing import Input

onnx = pytest.importorskip("onnx")


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.norm = nn.Conv2d(3, 8, 3, padding=1, bias=False), nn.BatchNorm2d(8)
        self.second = nn.Conv2d(8, 8, 3, padding=1)
        self.norm.weight.data = torch.tensor([1, -1, 2, -0.5, 0, 1e-9, 1, 3])  # of any sign, and dead
        self.norm.bias.data.normal_()
        self.norm.running_mean.normal_()

    def forward(self, x):
        x = nn.functional.max_pool2d(self.norm(self.first(x)).relu(), 2)
        return x + self.second(x)


def test_an_int8_graph_follows_torch_and_holds_no_weights():
    model, x = Residual().eval(), torch.randn(1, 3, 40, 56)
    tensors = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    graph = export_part(nn.Sequential(OrderedDict(model=model)), {"x": Input(x, 2)}, ["y"], tensors)
    quantised = quantise_convolutions(graph, tensors, ("first.", "second."), [[x.numpy()]])
    kinds = [node.op_type for node in quantised.graph.node]
    assert (kinds.count("QLinearConv"), kinds.count("QLinearAdd"), kinds.count("Conv")) == (2, 1, 0)
    assert kinds.count("DequantizeLinear") == 1
    graph = as_graph(quantised)
    result = Session(graph.onnx, {name: tensors[name] for name in graph.tensor_names})(x.numpy())[0]
    expected = model(x).detach().numpy()
    assert np.linalg.norm(result - expected) < 0.03 * np.linalg.norm(expected)


def test_no_pair_of_products_can_saturate_16_bits():
    """x86 without VNNI adds two products of an unsigned and a signed byte in 16 bits."""
    weights = read_weights(BUNDLED_WEIGHTS)
    graph = weights.graphs["strokes.int8"]
    model = onnx.load_from_string(graph.onnx)
    del model.graph.output[:]
    for node in model.graph.node:
        if node.op_type == "QLinearConv":
            model.graph.output.add(name=node.input[3])
    session = Session(model.SerializeToString(), {name: weights.tensors[name] for name in graph.tensor_names})
    matrices = session(np.zeros((1, 32, 32, 3), np.uint8), np.zeros((1, 1, 32, 32), np.uint8))
    assert len(matrices) > 10
    assert max(2 * 255 * np.abs(matrix.astype(int)).max() for matrix in matrices) < 2**15
