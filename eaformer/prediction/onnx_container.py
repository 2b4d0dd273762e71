"""The metadata and initializers of an ONNX file. The ``onnx`` package is too large for the small install."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..extras import import_onnx_package
from ..files import PathLike

# Field and type numbers from onnx.proto.
_MODEL_GRAPH, _MODEL_METADATA, _GRAPH_INITIALIZER = 7, 14, 5
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_TENSOR_SHAPE, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_DATA = 1, 2, 8, 9
_DTYPES = {1: "<f4", 7: "<i8", 10: "<f2"}


def read_onnx_container(path: PathLike) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    empty = import_onnx_package("google.protobuf.empty_pb2").Empty
    from google.protobuf.message import DecodeError
    from google.protobuf.unknown_fields import UnknownFieldSet

    def fields(message: bytes) -> dict[int, list[Any]]:
        found = defaultdict(list)
        for field in UnknownFieldSet(empty.FromString(message)):
            found[field.field_number].append(field.data)
        return found

    def array(tensor: dict[int, list[Any]]) -> np.ndarray:
        values = np.frombuffer(tensor[_TENSOR_DATA][0], _DTYPES[tensor[_TENSOR_TYPE][0]])
        return values.reshape(tensor[_TENSOR_SHAPE]).copy()

    try:
        model = fields(Path(path).read_bytes())
        entries = map(fields, model[_MODEL_METADATA])
        header = {entry[_ENTRY_KEY][0].decode(): entry[_ENTRY_VALUE][0].decode() for entry in entries}
        tensors = map(fields, fields(model[_MODEL_GRAPH][0])[_GRAPH_INITIALIZER] if "model" in header else ())
        return header, {tensor[_TENSOR_NAME][0].decode(): array(tensor) for tensor in tensors}
    except (DecodeError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole ONNX file from `eaformer export` ({error}).") from error
