"""Rewriting a graph to compute in int8.

ONNX Runtime's own quantiser writes a second copy of the weights. These graphs round the stored ones as the
session opens, and so stay small.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from eaformer.errors import InputError
from eaformer.extras import import_onnx_package
from eaformer.prediction.weights import Graph
from eaformer.sessions import Session

from .tracing import as_model

LARGEST_WEIGHT = 63  # with 8 bits, x86 processors without VNNI would saturate their sums, in silence
_RANGE_PERCENTILE = 80  # of the crops' extremes: one odd crop does not coarsen every other
_RUNTIME = "com.microsoft"


class _Rewriting:
    def __init__(self, graph: Graph) -> None:
        self.onnx = import_onnx_package("onnx")
        self.model = self.onnx.load_from_string(graph.onnx)
        self.nodes = list(self.model.graph.node)
        self.makers = {name: node for node in self.nodes for name in node.output}
        self.readers: dict[str, list] = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                self.readers[name].append(node)
        self.written: list = []

    def source(self, name: str) -> str:
        """The name that a value has before any change of type."""
        while name in self.makers and self.makers[name].op_type in ("Cast", "Identity"):
            name = self.makers[name].input[0]
        return name

    def only_reader(self, name: str, kind: str) -> Any:
        readers = self.readers[name]
        return readers[0] if len(readers) == 1 and readers[0].op_type == kind else None

    def write(
        self, kind: str, inputs: Sequence[str], output: str = "", like: Any = None, **options: Any
    ) -> str:
        output = output or f"int8_{len(self.written)}"
        self.written.append(node := self.onnx.helper.make_node(kind, inputs, [output], **options))
        node.attribute.extend(like.attribute if like else ())
        return output

    def constant(self, values: Any, dtype: type) -> str:
        return self.write("Constant", [], value=self.onnx.numpy_helper.from_array(np.asarray(values, dtype)))

    def finished(self) -> Any:
        """Without the nodes and weights that no output needs."""
        old = self.model.graph
        needed, kept = {port.name for port in old.output}, []
        for node in reversed(self.written):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        weights = [tensor for tensor in old.initializer if tensor.name in needed]
        return as_model(self.onnx.helper.make_graph(kept[::-1], old.name, old.input, old.output, weights))


def quantise_products(graph: Graph) -> Any:
    """Each ``x @ (int8 weights * scale) + bias`` rounds ``x`` by its own range, without calibration."""
    work = _Rewriting(graph)
    bytes_ = {t.name for t in work.model.graph.initializer if t.data_type == work.onnx.TensorProto.INT8}
    for node in work.nodes:
        product = work.makers.get(node.input[0]) if node.op_type == "Add" else None
        scaled = work.makers.get(product.input[1]) if product and product.op_type == "MatMul" else None
        if product and scaled and scaled.op_type == "Mul" and work.source(scaled.input[0]) in bytes_:
            weight, scale, bias = map(work.source, (*scaled.input, node.input[1]))
            inputs = product.input[0], weight, scale, "", bias
            work.write("DynamicQuantizeMatMul", inputs, node.output[0], domain=_RUNTIME)
        else:
            work.written.append(node)
    return work.finished()


class _Bytes(NamedTuple):
    """A tensor of uint8 in the graph: the names of its values, its step and its zero."""

    values: str
    step: str
    zero: str


class _Step(NamedTuple):
    """A node that runs in int8, with the batch norm that it absorbs, and the name of its result."""

    node: Any
    norm: Any
    result: str

    @property
    def operands(self) -> list[str]:
        return list(self.node.input[: 2 if self.node.op_type in ("Add", "Mul") else 1])

    @property
    def vectors(self) -> list[str]:
        """A convolution's bias, and its norm's gain, offset, mean and variance."""
        own = self.node.input[2:] if self.node.op_type == "Conv" else ()
        return [*filter(None, own), *(self.norm.input[1:] if self.norm else ())]


class _Convolutions(_Rewriting):
    def plan(self, prefixes: tuple[str, ...]) -> dict[str, _Step]:
        """By result: the chosen convolutions, and what lies between them."""
        steps: dict[str, _Step] = {}
        for node in self.nodes:
            step, kind = _Step(node, None, node.output[0]), node.op_type
            follows = bool(node.input) and all(name in steps for name in step.operands)
            is_nearest = kind == "Resize" and any(
                a.name == "mode" and a.s == b"nearest" for a in node.attribute
            )
            if kind == "Conv" and self.source(node.input[1]).startswith(prefixes):
                if norm := self.only_reader(step.result, "BatchNormalization"):
                    step = _Step(node, norm, norm.output[0])
            elif not (follows and (kind in ("Add", "Mul", "MaxPool") or is_nearest)):
                continue
            # A range that starts at zero does a ReLU's work.
            if kind in ("Conv", "Add") and (relu := self.only_reader(step.result, "Relu")):
                step = step._replace(result=relu.output[0])
            steps[step.result] = step
        return steps

    def observe(
        self, steps: Iterable[_Step], tensors: Mapping, samples: Iterable[Sequence[np.ndarray]]
    ) -> None:
        activations = sorted({name for step in steps for name in (*step.operands, step.result)})
        vectors = sorted({name for step in steps for name in step.vectors})
        probe = self.onnx.load_from_string(self.model.SerializeToString())
        del probe.graph.output[:]
        probe.graph.output.extend(self.onnx.ValueInfoProto(name=name) for name in (*activations, *vectors))
        session = Session(
            probe.SerializeToString(), {t.name: tensors[t.name] for t in probe.graph.initializer}
        )
        extremes, means = [], []
        for sample in samples:
            seen = session(*sample)
            extremes.append([(-values.min(), values.max()) for values in seen[: len(activations)]])
            means.append([values.mean(axis=(0, 2, 3)) for values in seen[: len(activations)]])
            self.vectors = dict(zip(vectors, seen[len(activations) :], strict=True))
        self.means = {name: np.mean(own, axis=0) for name, *own in zip(activations, *means, strict=True)}
        reaches = np.percentile(extremes, _RANGE_PERCENTILE, axis=0).clip(0)
        self.steps = dict(zip(activations, reaches.sum(axis=1).clip(1e-6) / 255, strict=True))
        self.zeros = {
            name: round(below / self.steps[name])
            for name, (below, _) in zip(activations, reaches, strict=True)
        }

    def coding(self, name: str) -> tuple[str, str]:
        return self.constant(self.steps[name], np.float32), self.constant(self.zeros[name], np.uint8)

    def weights(self, step: _Step, tensors: Mapping) -> tuple[_Bytes, str]:
        """A convolution's weights and bias. The norm's gain goes into each channel's step."""
        matrix = tensors[self.source(step.node.input[1])].astype(np.float32)
        vectors, count = [self.vectors[name] for name in step.vectors], len(matrix)
        bias, gain = vectors[0] if len(vectors) % 4 else np.zeros(count), np.ones(count)
        if step.norm:
            gain, offset, mean, variance = vectors[-4:]
            epsilon = next((a.f for a in step.norm.attribute if a.name == "epsilon"), 1e-5)
            gain = gain / np.sqrt(variance + epsilon)
            bias = (bias - mean) * gain + offset
        input_step = self.steps[step.operands[0]]
        steps = np.abs(matrix).reshape(count, -1).max(axis=1) * np.abs(gain) / LARGEST_WEIGHT
        steps = np.maximum(steps, np.abs(bias) / input_step / 2**30).clip(1e-12)  # the bias must fit an int32
        zeros = self.constant(np.zeros(count), np.int8)
        divisors = (steps / np.where(gain == 0, 1e-20, gain)).astype(np.float32)
        rounded = self.write(
            "QuantizeLinear", [step.node.input[1], self.constant(divisors, np.float32), zeros], axis=0
        )
        # Inputs are mostly positive, so rounding shifts each channel's mean. The bias takes that back.
        exact = matrix / divisors[:, None, None, None]
        bias = bias + steps * ((exact - np.rint(exact)).sum(axis=(2, 3)) @ self.means[step.operands[0]])
        whole_bias = self.constant(np.rint(bias / (input_step * steps)), np.int32)
        return _Bytes(rounded, self.constant(steps, np.float32), zeros), whole_bias

    def rewrite(self, steps: dict[str, _Step], tensors: Mapping) -> None:
        coded: dict[str, _Bytes] = {}
        for node in self.nodes:
            if (step := steps.get(node.output[0])) is None:
                self.written.append(node)  # what a step replaces is then needed by nothing
                continue
            for name in step.operands:
                if name not in coded:
                    coding = self.coding(name)
                    coded[name] = _Bytes(self.write("QuantizeLinear", [name, *coding]), *coding)
            first, kind = coded[step.operands[0]], step.node.op_type
            if kind in ("MaxPool", "Resize"):  # they only pick values
                self.steps[step.result], coding = self.steps[step.operands[0]], first[1:]
                values = self.write(kind, [first.values, *step.node.input[1:]], like=step.node)
            elif kind == "Conv":
                (matrix, bias), coding = self.weights(step, tensors), self.coding(step.result)
                values = self.write("QLinearConv", [*first, *matrix, *coding, bias], like=step.node)
            else:
                coding = self.coding(step.result)
                values = self.write(
                    f"QLinear{kind}", [*first, *coded[step.operands[1]], *coding], domain=_RUNTIME
                )
            coded[step.result] = _Bytes(values, *coding)
            self.write("DequantizeLinear", coded[step.result], step.result)


def quantise_convolutions(
    graph: Graph, tensors: Mapping, prefixes: tuple[str, ...], samples: Iterable[Sequence[np.ndarray]]
) -> Any:
    """Those whose weights' names start with one of ``prefixes``. ``samples`` are inputs of the graph."""
    work = _Convolutions(graph)
    if not (steps := work.plan(prefixes)):
        raise InputError("No part of this model gains from int8. Export it without --calibration.")
    work.observe(steps.values(), tensors, samples)
    work.rewrite(steps, tensors)
    return work.finished()
