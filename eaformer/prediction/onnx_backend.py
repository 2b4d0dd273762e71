"""Running a weights file's graphs on ONNX Runtime."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from ..errors import InputError
from ..sessions import Session
from .weights import FROZEN_PREFIX, Weights, read_frozen_tensors


class OnnxBackend:
    device = "cpu"

    def __init__(self, weights: Weights, precision: str, threads: int | None) -> None:
        has_int8 = "strokes.int8" in weights.graphs
        if precision == "int8" and not has_int8:
            raise InputError(
                f"{weights.source} is not calibrated for int8. Export it again with --calibration PICTURES."
            )
        self.precision = "int8" if has_int8 and precision != "fp32" else "fp32"
        self._weights, self._threads = weights, threads
        with ThreadPoolExecutor(1) as pool:  # opening is a fifth of the time for one photo
            judge = pool.submit(self._open, "judge") if weights.has_judge else None
            self._strokes = self._open("strokes")
        self._judge = None if judge is None else judge.result()

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"{self._weights.source} cannot be run: {error}") from error

    def _open(self, part: str) -> Session:
        with self._blaming_the_file():
            graph = self._weights.graphs[f"{part}.{self.precision}"]
            tensors = {
                name: (read_frozen_tensors() if name.startswith(FROZEN_PREFIX) else self._weights.tensors)[
                    name
                ]
                for name in graph.tensor_names
            }
            return Session(graph.onnx, tensors, self._threads)

    def strokes(self, rgb: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with self._blaming_the_file():
            strokes, hints = self._strokes(rgb[None], edges[None, None])
        return strokes[0, 0], hints[0]

    def judge(self, rgb: np.ndarray) -> np.ndarray:
        assert self._judge is not None
        with self._blaming_the_file():
            return self._judge(rgb[None])[0][0, 0]
