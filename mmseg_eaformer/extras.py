"""Packages that only some features need."""

from importlib import import_module
from types import ModuleType

from .errors import InputError


def import_onnx_package(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the package {name}. Run `pip install {name}`, or install the extra `onnx`."
        ) from error
