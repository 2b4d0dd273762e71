"""Packages that only some features need."""

import os
from importlib import import_module
from types import ModuleType

from .errors import InputError


def import_onnx_package(name: str) -> ModuleType:
    # ONNX Runtime would report each model to Microsoft, from a thread that also aborts a forked child's exit.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        package = name.partition(".")[0].replace("google", "protobuf")
        raise InputError(
            f"This needs the package {package}. Run `pip install {package}`, or install the extra `onnx`."
        ) from error
