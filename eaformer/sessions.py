"""ONNX Runtime sessions that may be used from several threads, and after a fork."""

import ctypes
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .cores import usable_cores
from .extras import import_onnx_package

_open_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()


class Session:
    """A graph on the CPU. ``tensors`` are the values of the weights that the graph only names."""

    def __init__(
        self, graph: bytes, tensors: Mapping[str, np.ndarray] | None = None, threads: int | None = None
    ) -> None:
        self._graph, self._tensors, self._threads = graph, tensors or {}, threads
        self._session: Any = self._open()
        self._input_names = [port.name for port in self._session.get_inputs()]
        _open_sessions.add(self)

    def _open(self) -> Any:
        runtime = import_onnx_package("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = self._threads or usable_cores()
        options.log_severity_level = 4  # its errors are raised too
        options.enable_mem_pattern = False  # it would plan anew for each size of picture
        options.add_session_config_entry("session.force_spinning_stop", "1")  # NumPy needs the cores next
        values = [runtime.OrtValue.ortvalue_from_numpy(array) for array in self._tensors.values()]
        if values:
            options.add_external_initializers(list(self._tensors), values)
        return runtime.InferenceSession(self._graph, options, ["CPUExecutionProvider"])

    def __reduce__(self) -> tuple:
        return type(self), (self._graph, self._tensors, self._threads)

    def __call__(self, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        self._session = self._session or self._open()
        try:
            return self._session.run(None, dict(zip(self._input_names, inputs, strict=True)))
        except Exception as error:
            if "bad_alloc" in str(error) or "Failed to allocate" in str(error):
                raise MemoryError from error
            raise

    def abandon(self) -> None:
        """A forked process lacks the session's threads, and would wait for them for ever on freeing it."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._session))
        self._session = None


def _after_fork() -> None:
    for session in _open_sessions:
        session.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
