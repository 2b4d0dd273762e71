"""Prediction with torch: on GPUs, in validation, and for weights without a graph."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from mmcv.cnn import fuse_conv_bn
from threadpoolctl import ThreadpoolController
from torch import nn

from eaformer.errors import InputError
from eaformer.prediction.weights import Weights

from ..models import CannyEdges, EAFormer
from ..models.precision import precision_context, uses_bf16
from .description import describe
from .parts import JudgePart, StrokePart
from .weights import build_model

_IMPORTING_PROCESS = os.getpid()


def choose_device(name: str | torch.device | None) -> torch.device:
    """Under torchrun, each process takes its own GPU."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        if device.type == "cuda" and device.index is None and "LOCAL_RANK" in os.environ:
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % max(torch.cuda.device_count(), 1))
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]}") from error
    return device


@cache
def _new_threads(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor()


def _even_after_a_fork(work: Callable[..., Any], *arguments: Any) -> Any:
    """The thread that forked would wait for ever for its parent's OpenMP team. A new one gets its own."""
    if os.getpid() == _IMPORTING_PROCESS:
        return work(*arguments)
    return _new_threads(os.getpid()).submit(work, *arguments).result()


class TorchBackend:
    """``model`` is altered for speed, and cannot be trained afterwards."""

    def __init__(self, model: EAFormer, device: Any, precision: str, threads: int | None = None) -> None:
        if precision == "int8":
            raise InputError("int8 needs ONNX Runtime on a CPU, and weights that were calibrated for it.")
        self._device = choose_device(device)
        self.device = str(self._device)
        self.precision = "bf16" if uses_bf16(precision, self._device) else "fp32"
        self._threads = threads
        _even_after_a_fork(self._prepare, model)

    @classmethod
    def from_weights(cls, weights: Weights, *settings: Any) -> "TorchBackend":
        return cls(_even_after_a_fork(build_model, weights), *settings)

    def _prepare(self, model: EAFormer) -> None:
        model = fuse_conv_bn(model).eval().to(self._device).requires_grad_(False)
        if self.precision == "bf16":
            for weight in model.parameters():
                if weight.ndim > 1:
                    weight.data = weight.data.bfloat16()
        self.stroke_part, self._judge_part = StrokePart(model), JudgePart(model)

    def _run(self, part: nn.Module, *arrays: np.ndarray) -> list[np.ndarray]:
        torch.get_num_threads()  # or torch would set this thread's count on its first operation
        with (
            _openmp().limit(limits=self._threads),  # for this thread alone, unlike torch.set_num_threads
            torch.inference_mode(),
            precision_context(self.precision, self._device),
        ):
            try:
                results = part(*(torch.from_numpy(array).to(self._device) for array in arrays))
            except RuntimeError as error:
                if "out of memory" in str(error) or "can't allocate memory" in str(error):
                    raise MemoryError from error
                raise
            return [result.contiguous().cpu().numpy() for result in results]

    def strokes(self, rgb: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        strokes, hints = _even_after_a_fork(self._run, self.stroke_part, rgb[None], edges[None, None])
        return strokes[0, 0], hints[0]

    def judge(self, rgb: np.ndarray) -> np.ndarray:
        return _even_after_a_fork(self._run, self._judge_part, rgb[None].copy())[0][0]


def open_model(model: EAFormer, *settings: Any) -> tuple[TorchBackend, Weights]:
    """A backend for a model in memory, and as much of its description as a predictor reads."""
    if not isinstance(model, EAFormer):
        raise InputError(f"Expected the path of a weights file or an EAFormer, not {type(model).__name__}.")
    description: dict[str, Any] = {"test_cfg": describe(model.test_cfg)}
    if model.with_neck:
        edges, detector = model.neck.edge_operator, model.neck.detector
        description["neck"] = {
            "judge": None if model.neck.judge is None else {},
            "edge_operator": dict(low=edges.low, high=edges.high)
            if isinstance(edges, CannyEdges)
            else {"type": ""},
            "detector": getattr(detector, "description", None),
        }
    return TorchBackend(model, *settings), Weights(description, {}, {}, {})


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
