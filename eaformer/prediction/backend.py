"""What prediction needs of a runtime, and the choice of one."""

import ctypes
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..errors import InputError
from .onnx_backend import OnnxBackend
from .weights import Weights

PRECISIONS = ("auto", "int8", "bf16", "fp32")


class Backend(Protocol):
    """Arrays in, arrays out. Both methods may be called from several threads at once."""

    device: str
    precision: str  # never "auto"

    def strokes(self, rgb: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(H, W, 3) and (H, W) uint8, in multiples of 32 -> log-odds of (H, W) and (H / 2, W / 2, hints)."""

    def judge(self, rgb: np.ndarray) -> np.ndarray:
        """(14 h, 14 w, 3) uint8 -> (2 h, 2 w) log-odds, for a model that has a judge."""


def _has_gpu_driver() -> bool:
    """NVIDIA's or AMD's. Asking torch would take seconds."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()
    return True


def _torch_has_gpu() -> bool:
    return _has_gpu_driver() and _has_plugin() and import_module("torch").cuda.is_available()


def _has_plugin() -> bool:
    return find_spec("torch") is not None and find_spec("mmseg") is not None


def _why_not_onnx(weights: Weights, device: str, precision: str) -> str | None:
    if device != "cpu":
        return f"The device {device!r} needs torch"
    if precision == "bf16":
        return "bfloat16 needs torch"
    if "strokes.fp32" not in weights.graphs:
        return (
            f"{weights.source} holds no ONNX graph. `eaformer export --weights OLD -o NEW.safetensors` "
            "adds one. That, or running the file as it is, needs torch"
        )
    if find_spec("onnxruntime") is None:
        return 'Prediction needs ONNX Runtime (`pip install ".[cpu]"`), or else torch'
    return None


def torch_backend() -> Any:
    return import_module("mmseg_eaformer.deploy.torch_backend")


def open_backend(weights: Weights, device: Any, precision: str, threads: int | None) -> Backend:
    """ONNX Runtime on a CPU where it can run these weights, and otherwise torch."""
    device = str(device or ("cuda" if precision != "int8" and _torch_has_gpu() else "cpu"))
    if (reason := _why_not_onnx(weights, device, precision)) is None:
        return OnnxBackend(weights, precision, threads)
    if not _has_plugin():
        raise InputError(f'{reason} and mmseg: run `pip install ".[onedl]"` in the project\'s folder.')
    return torch_backend().TorchBackend.from_weights(weights, device, precision, threads)
