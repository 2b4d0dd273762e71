"""A model as one ONNX graph, from pixels to probabilities."""

import inspect
import io
import warnings

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from eaformer.errors import InputError
from eaformer.extras import import_onnx_package
from eaformer.files import PathLike, write_atomically
from eaformer.prediction.tiling import CELL, count_tiles, tile_span

from ..models import EAFormer, OnnxDBNet
from ..models.backbone import STRIDES
from .torch_backend import Network, margin

_TRACED_SHAPE = (1, 75, 110, 3)


class _OneTile(nn.Module):
    def __init__(self, model: EAFormer) -> None:
        super().__init__()
        self.network = Network(model, torch.device("cpu"), "fp32")
        self.model = self.network.model

    def forward(self, image: Tensor) -> Tensor:
        height, width = image.shape[1:3]
        below, right = ((STRIDES[-1] - side % STRIDES[-1]) % STRIDES[-1] for side in (height, width))
        padded = F.pad(image.permute(0, 3, 1, 2).float(), (0, right, 0, below), mode="replicate")
        features = self.network.encode(padded, (height, width))
        return margin(self.model.decode_head(features), features, (height, width))


class _AllTiles(nn.Module):
    """What ``blend_in`` does with full trust, as a loop in the graph. It bounds the network's memory."""

    def __init__(self, one_tile: nn.Module) -> None:
        super().__init__()
        self.one_tile, self.cell = one_tile, CELL

    def forward(self, image: Tensor) -> Tensor:
        height, width, cell = image.size(1), image.size(2), self.cell
        rows, columns = (height + cell - 1) // cell, (width + cell - 1) // cell
        logits = torch.zeros((1, height, width))
        for row in range(count_tiles(rows)):
            top, bottom, down = tile_span(row, rows)
            top, bottom = top * cell, min(bottom * cell, height)
            band = logits[:, top:bottom]
            for column in range(count_tiles(columns)):
                left, right, across = tile_span(column, columns)
                left, right = left * cell, min(right * cell, width)
                weights = down.view(1, 1, -1, 1) * across.view(1, 1, 1, -1)
                weights = F.interpolate(weights, scale_factor=float(cell), mode="bilinear")
                old, new = band[:, :, left:right], self.one_tile(image[:, top:bottom, left:right])
                blended = old + weights[0, :, : bottom - top, : right - left] * (new - old)
                band = torch.cat([band[:, :, :left], blended, band[:, :, right:]], dim=2)
            logits = torch.cat([logits[:, :top], band, logits[:, bottom:]], dim=1)
        return logits.sigmoid()


def export_onnx(model: EAFormer, out: PathLike) -> None:
    """From ``image``, uint8 RGB of (1, H, W, 3), to ``probability``, float32 of (1, H, W)."""
    onnx = import_onnx_package("onnx")
    if any(isinstance(module, OnnxDBNet) for module in model.modules()):
        raise InputError(
            "A model with a DBNet cannot be one graph, because OpenCV grows the detector's words."
        )
    sides, graph = {1: "height", 2: "width"}, io.BytesIO()
    # The tracer is the exporter that both stacks have, and it needs no further package.
    by_tracing = {"dynamo": False} if "dynamo" in inspect.signature(torch.onnx.export).parameters else {}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        example = (torch.zeros(_TRACED_SHAPE, dtype=torch.uint8),)
        one_tile = torch.jit.trace(_OneTile(model).eval(), example, check_trace=False)
        torch.onnx.export(
            torch.jit.script(_AllTiles(one_tile)),
            example,
            graph,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=["probability"],
            dynamic_axes={"image": sides, "probability": sides},
            keep_initializers_as_inputs=True,  # or it merges equal weights, which ONNX Runtime warns about
            opset_version=17,
            **by_tracing,  # type: ignore[arg-type]
        )
    exported = onnx.load_from_string(graph.getvalue())
    del exported.graph.input[1:]
    exported.graph.output[0].type.tensor_type.shape.dim[0].dim_value = 1
    write_atomically(out, exported.SerializeToString())
