"""A torch module as an ONNX model, by whichever public exporter this torch has."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from eaformer.extras import import_onnx_package

OPSET = 18
_TRACERS_OPSET = 17  # the newest that torch 2.1 writes correctly
_IR_VERSION = 8  # the oldest that holds this opset, so that older runtimes read the graphs
_FIRST_TORCH_EXPORT = "2.9"  # before this, only the tracer copes with pictures of any size


class Input(NamedTuple):
    example: Tensor
    height_axis: int  # the width's follows it

    @property
    def free_axes(self) -> dict[int, str]:
        return {self.height_axis: "height", self.height_axis + 1: "width"}


def _by_torch_export(module: nn.Module, inputs: Mapping[str, Input], names: dict[str, Any]) -> Any:
    import_onnx_package("onnxscript")
    examples = tuple(given.example for given in inputs.values())
    shapes = [dict.fromkeys(given.free_axes, torch.export.Dim.DYNAMIC) for given in inputs.values()]
    program = torch.onnx.export(
        module, examples, dynamo=True, dynamic_shapes=shapes, optimize=False, opset_version=OPSET, **names
    )
    assert program is not None
    return program.model_proto


def _by_tracer(module: nn.Module, inputs: Mapping[str, Input], names: dict[str, Any]) -> Any:
    file = io.BytesIO()
    torch.onnx.export(
        module,
        tuple(given.example for given in inputs.values()),
        file,  # type: ignore[arg-type]
        dynamic_axes={name: given.free_axes for name, given in inputs.items()},
        do_constant_folding=False,
        keep_initializers_as_inputs=True,  # or it merges weights that happen to be equal
        opset_version=_TRACERS_OPSET,
        **names,
    )
    onnx = import_onnx_package("onnx")
    model = onnx.load_from_string(file.getvalue())
    del model.graph.input[:]  # the tracer lists the weights there, and leaves out an input that is not used
    for name, given in inputs.items():
        shape = [given.free_axes.get(axis, side) for axis, side in enumerate(given.example.shape)]
        kind = onnx.helper.np_dtype_to_tensor_dtype(given.example.numpy().dtype)
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, shape))
    return onnx.version_converter.convert_version(model, OPSET)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporters report each of their steps, and list torchvision's operators as missing."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)


def trace(
    module: nn.Module, inputs: Mapping[str, Input], outputs: list[str], is_weight: Callable[[str], bool]
) -> Any:
    """The initializers that ``is_weight`` names become inputs, so that no step can merge or alter them."""
    onnx = import_onnx_package("onnx")
    has_torch_export = torch.__version__ >= _FIRST_TORCH_EXPORT
    names = dict(input_names=list(inputs), output_names=outputs)
    with _quietly(), torch.no_grad():
        model = (_by_torch_export if has_torch_export else _by_tracer)(module.eval(), inputs, names)
    graph = model.graph
    for tensor in list(graph.initializer):
        if is_weight(tensor.name):
            graph.input.append(onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
        else:
            graph.node.insert(0, onnx.helper.make_node("Constant", [], [tensor.name], value=tensor))
    del graph.initializer[:]
    if has_torch_export:  # its graphs are several times as long as they need be, and so slow to open
        model = import_onnx_package("onnxscript.optimizer").optimize(model)
    return _without_notes(model, onnx)


def _without_notes(model: Any, onnx: Any) -> Any:
    """The exporters note stack traces, with the paths of this machine, and shapes that hold for one size."""
    old, helper = model.graph, onnx.helper
    constants = [helper.make_node("Constant", [], [t.name], value=t) for t in old.initializer]
    nodes = [
        onnx.NodeProto(
            op_type=n.op_type, domain=n.domain, input=n.input, output=n.output, attribute=n.attribute
        )
        for n in (*constants, *old.node)
    ]
    for node in nodes:
        for attribute in node.attribute:
            if attribute.HasField("t"):
                attribute.t.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(attribute.t)))
    inputs = [onnx.ValueInfoProto(name=port.name, type=port.type) for port in old.input]
    outputs = [helper.make_tensor_value_info(p.name, p.type.tensor_type.elem_type, None) for p in old.output]
    return as_model(helper.make_graph(nodes, "eaformer", inputs, outputs))


def as_model(graph: Any) -> Any:
    helper = import_onnx_package("onnx").helper
    domains = {"": OPSET} | {node.domain: 1 for node in graph.node if node.domain}
    opsets = [helper.make_opsetid(*domain) for domain in domains.items()]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="mmseg_eaformer"
    )
