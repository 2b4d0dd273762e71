"""One self-contained ONNX file, from pixels to probabilities, for programs in other languages.

Its initializers are the weights as a weights file stores them, and its metadata is that file's header. So
``Predictor`` reads it like any other weights file.
"""

from typing import Any

import torch
from torch import Tensor, nn

from eaformer.errors import InputError
from eaformer.extras import import_onnx_package
from eaformer.files import PathLike, write_atomically
from eaformer.prediction.network import STRIDE, canny_thresholds
from eaformer.prediction.tiling import CELL, OVERLAP_CELLS, TILE_CELLS
from eaformer.prediction.weights import Weights

from ..models import CannyEdges
from .tracing import Input, as_model, trace


def _loop(axis: int, name: str, whole: str, body: str, answer: str) -> str:
    """ONNX text that cuts ``whole`` into the predictor's tiles along an axis, and joins the answers.

    ``body`` makes ``answer`` of ``{name}_part``, and the result is ``{name}_joined``.
    """
    return f"""
    @axis = Constant<value = int64[1] {{{axis}}}>()
    @side = Shape<start = {axis}, end = {axis + 1}>({whole})
    @last_pixel = Sub(@side, one)
    @last_cell = Div(@last_pixel, cell)
    @cells = Add(@last_cell, one)
    @last_tile = Div(@last_cell, tile_cells)
    @tiles = Add(@last_tile, one)
    @count = Squeeze(@tiles)
    @no_pixels = Slice({whole}, zero, zero, @axis)
    @no_values = Gather<axis = 3>(@no_pixels, first)
    @empty = Cast<to = 1>(@no_values)
    @joined = Loop(@count, , @empty) <body = @body (int64 @index, bool @go, float[1, ?, ?] @before)
        => (bool @go_on, float[1, ?, ?] @after) {{
        @go_on = Identity(@go)
        @from = Mul(@index, @cells)
        @to = Add(@from, @cells)
        @start_cell = Div(@from, @tiles)
        @stop_cell = Div(@to, @tiles)
        @start = Mul(@start_cell, cell)
        @stop = Mul(@stop_cell, cell)
        @context = Min(@start, overlap)
        @seen_start = Sub(@start, @context)
        @seen_stop = Add(@stop, overlap)
        @part = Slice({whole}, @seen_start, @seen_stop, @axis)
        {body}
        @own_stop = Sub(@stop, @seen_start)
        @own = Slice({answer}, @context, @own_stop, @axis)
        @after = Concat<axis = {axis}>(@before, @own)
    }}>""".replace("@", f"{name}_")


_ONE_TILE = """
    tile_size = Shape<start = 1, end = 3>(column_part)
    tile_negated = Neg(tile_size)
    tile_padding = Mod(tile_negated, stride)
    tile_pads = Concat<axis = 0>(zero, zero, tile_padding)
    rgb = Pad<mode = "edge">(column_part, tile_pads, , picture_axes)
    tile_edges = FindEdges(column_part)
    edges = Pad(tile_edges, tile_pads, , map_axes)
    strokes = Network(rgb, edges)
    tile_origin = Concat<axis = 0>(zero, zero)
    tile_inside = Slice(strokes, tile_origin, tile_size, map_axes)
    tile_logits = Squeeze(tile_inside, one)
"""
_WHOLE = f"""
eaformer (uint8[1, height, width, 3] image) => (float[1, height, width] probability) {{
    first = Constant<value = int64 {{0}}>()
    zero = Constant<value = int64[1] {{0}}>()
    one = Constant<value = int64[1] {{1}}>()
    picture_axes = Constant<value = int64[2] {{1, 2}}>()
    map_axes = Constant<value = int64[2] {{2, 3}}>()
    stride = Constant<value = int64[1] {{{STRIDE}}}>()
    cell = Constant<value = int64[1] {{{CELL}}}>()
    tile_cells = Constant<value = int64[1] {{{TILE_CELLS}}}>()
    overlap = Constant<value = int64[1] {{{OVERLAP_CELLS * CELL}}}>()
    {_loop(1, "row", "image", _loop(2, "column", "row_part", _ONE_TILE, "tile_logits"), "column_joined")}
    probability = Sigmoid(row_joined)
}}"""


class _Edges(nn.Module):
    """The second of ``network_inputs``, before padding."""

    def __init__(self, canny: tuple[float, float] | None) -> None:
        super().__init__()
        self.canny = canny and CannyEdges(*canny)

    def forward(self, rgb: Tensor) -> Tensor:
        bgr = rgb.permute(0, 3, 1, 2).flip(1)
        return (self.canny(bgr) if self.canny else torch.ones_like(bgr[:, :1])).to(torch.uint8)


def _body(graph: Any) -> Any:
    return next(node for node in graph.node if node.op_type == "Loop").attribute[0].g


def _prefixed(graph: Any, prefix: str, kept: dict[str, str]) -> list:
    """The nodes, with names that clash with no others. Those in ``kept`` are renamed as it says."""
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [kept.get(name, name and prefix + name) for name in names]
    return list(graph.node)


def export_onnx(weights: Weights, out: PathLike) -> None:
    """From ``image``, uint8 RGB of (1, H, W, 3), to ``probability``, float32 of (1, H, W)."""
    onnx = import_onnx_package("onnx")
    if ((weights.description.get("neck") or {}).get("detector") or {}).get("type") == "OnnxDBNet":
        raise InputError(
            "A model with a DBNet cannot be one graph, because OpenCV grows the detector's words."
        )
    example = Input(torch.zeros((1, 75, 110, 3), dtype=torch.uint8), 1)
    edges = trace(_Edges(canny_thresholds(weights.description)), {"rgb": example}, ["edges"], lambda _: False)
    network = weights.graphs["strokes.fp32"]
    shared = {name: name for name in ("rgb", "edges", "strokes", *network.tensor_names)}
    parts = {
        "FindEdges": _prefixed(edges.graph, "canny_", {"rgb": "column_part", "edges": "tile_edges"}),
        "Network": _prefixed(onnx.load_from_string(network.onnx).graph, "network_", shared),
    }
    graph = onnx.parser.parse_graph(_WHOLE)
    tile = _body(_body(graph))
    nodes = [inner for node in tile.node for inner in parts.get(node.op_type, [node])]
    tile.CopyFrom(onnx.helper.make_graph(nodes, tile.name, tile.input, tile.output))
    for name, tensor in weights.tensors.items():
        graph.initializer.append(onnx.numpy_helper.from_array(tensor, name))
        if name not in network.tensor_names:  # only the predictor needs it, and a runtime would warn of that
            graph.node.append(onnx.helper.make_node("Identity", [name], [f"unused_{name}"]))
    model = as_model(graph)
    onnx.helper.set_model_props(model, weights.header)
    write_atomically(out, model.SerializeToString(), durable=True)
