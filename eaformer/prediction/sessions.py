"""ONNX Runtime sessions that may be used from several threads, and after a fork."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from ..extras import import_onnx_package


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Session:
    """A graph on the CPU. ``tensors`` are the values of the weights that the graph only names."""

    def __init__(
        self, graph: bytes, tensors: Mapping[str, np.ndarray] | None = None, threads: int | None = None
    ) -> None:
        self._source = graph, tensors or {}, threads
        runtime = import_onnx_package("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        options.log_severity_level = 4  # its errors are raised too
        options.enable_mem_pattern = False  # it would plan anew for each size of picture
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # NumPy needs the cores next
        self._weights = [runtime.OrtValue.ortvalue_from_numpy(array) for array in self._source[1].values()]
        if tensors:
            options.add_external_initializers(list(tensors), self._weights)
        self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.input_names: list[str] = [port.name for port in self._session.get_inputs()]

    def __reduce__(self) -> tuple:
        return type(self), self._source

    def __call__(self, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        return self._session.run(None, dict(zip(self.input_names, inputs, strict=True)))
