"""Packages that only some features need."""

from importlib import import_module
from types import ModuleType
from typing import Any

import torch

from .errors import InputError


def import_onnx_package(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the package {name}. Run `pip install {name}`, or install the extra `onnx`."
        ) from error


def onnx_session_options() -> Any:
    """For a graph that takes turns with torch on the same cores."""
    options = import_onnx_package("onnxruntime").SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options
