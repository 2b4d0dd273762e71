"""Reading weights files, which are a header and named tensors in a safetensors or an ONNX file.

The header describes the model twice: as a config, from which torch builds it, and as ONNX graphs that only
name their weights. So one copy of the tensors serves both backends and every precision.
"""

import base64
import json
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import InputError
from ..files import PathLike
from .onnx_container import read_onnx_container

BUNDLED_WEIGHTS = Path(__file__).with_name("eaformer_small.safetensors")
FROZEN_WEIGHTS = Path(__file__).with_name("dinov2_small.safetensors")
FROZEN_PREFIX = "dinov2."  # of the tensors that every model shares, and no weights file holds
FORMAT_VERSION = "2"
_READABLE_VERSIONS = ("1", FORMAT_VERSION)
_GRAPH = "graph."
_LARGEST_GRAPH = 64 << 20  # bytes, unpacked; B5's has about one megabyte
_ADVICE = "Make one from a checkpoint with `eaformer export`."


@dataclass(frozen=True)
class Graph:
    onnx: bytes
    tensor_names: list[str]  # the weights that it needs

    def packed(self) -> str:
        return json.dumps([base64.b64encode(zlib.compress(self.onnx, 9)).decode(), self.tensor_names])

    @classmethod
    def unpacked(cls, text: str) -> "Graph":
        onnx, names = json.loads(text)
        return cls(zlib.decompressobj().decompress(base64.b64decode(onnx), _LARGEST_GRAPH), list(names))


@dataclass(frozen=True)
class Weights:
    description: dict[str, Any]  # the model's config
    tensors: dict[str, np.ndarray]
    graphs: dict[str, Graph]  # by part and precision, such as "strokes.int8"
    notes: dict[str, str]
    source: str = "The weights"  # for messages

    @property
    def has_judge(self) -> bool:
        neck = self.description.get("neck")
        return isinstance(neck, dict) and neck.get("judge") is not None

    @property
    def header(self) -> dict[str, str]:
        graphs = {_GRAPH + name: graph.packed() for name, graph in self.graphs.items()}
        return self.notes | graphs | {"format_version": FORMAT_VERSION, "model": json.dumps(self.description)}

    @property
    def checksum(self) -> int:
        total = zlib.crc32(json.dumps(self.description, sort_keys=True).encode())
        for name in sorted(self.tensors):
            if self.tensors[name].ndim:  # a batch norm's count of steps changes no result
                total = zlib.crc32(self.tensors[name].tobytes(), total)
        return total


def _read_safetensors(path: PathLike) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    try:
        with safe_open(path, "np") as file:
            return file.metadata() or {}, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError) as error:  # NumPy lacks some of the format's types
        raise InputError(f"{path} is not a whole weights file ({error}). {_ADVICE}") from error


def read_weights(path: PathLike) -> Weights:
    if not Path(path).is_file():
        raise InputError(f"There is no weights file {path}.")
    is_onnx = Path(path).suffix.lower() == ".onnx"
    header, tensors = read_onnx_container(path) if is_onnx else _read_safetensors(path)
    if "format_version" not in header or "model" not in header:
        raise InputError(f"{path} does not describe its model. {_ADVICE}")
    if (version := header.pop("format_version")) not in _READABLE_VERSIONS:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to version {FORMAT_VERSION}. "
            "Upgrade mmseg_eaformer."
        )
    try:
        description = dict(json.loads(header.pop("model")))
        names = [key for key in header if key.startswith(_GRAPH)]
        graphs = {key.removeprefix(_GRAPH): Graph.unpacked(header.pop(key)) for key in names}
    except (ValueError, TypeError, RecursionError, zlib.error) as error:
        raise InputError(f"{path} cannot be loaded: {error}.") from error
    for name, tensor in tensors.items():
        if not _is_finite(tensor):
            raise InputError(f"{path} cannot be loaded: {name} holds numbers that are not finite.")
    return Weights(description, tensors, graphs, header, str(path))


def _is_finite(tensor: np.ndarray) -> bool:
    if tensor.dtype == np.float16:  # by its exponent bits, which is many times faster than NumPy's way
        return bool((tensor.view(np.uint16) & 0x7FFF).max(initial=0) < 0x7C00)
    return bool(np.isfinite(tensor).all())


@cache
def read_frozen_tensors() -> dict[str, np.ndarray]:
    return _read_safetensors(FROZEN_WEIGHTS)[1]
