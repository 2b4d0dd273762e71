"""A user's pretrained DBNet, such as PP-OCR's, from an ONNX file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..files import PathLike
from ..sessions import Session

_STRIDE = 32
_LEAST_KERNEL = 4  # pixels; anything smaller is noise


@dataclass(frozen=True)
class DBNetSettings:
    """The defaults are PP-OCR's.

    Args:
        mean, std, rgb: How the graph wants its pixels.
        threshold: The probability above which a pixel is in a shrunken word.
        growth: Each grows by this times its area over its perimeter, which undoes DBNet's shrinking.
        least_score: A word whose mean probability is lower is dropped.
    """

    mean: Sequence[float] = (123.675, 116.28, 103.53)
    std: Sequence[float] = (58.395, 57.12, 57.375)
    rgb: bool = False
    threshold: float = 0.3
    growth: float = 2.0
    least_score: float = 0.5


class DBNet:
    """``onnx_file`` maps (B, 3, H, W) floats to (B, 1, H, W) probabilities of shrunken words."""

    def __init__(self, onnx_file: PathLike, settings: DBNetSettings, threads: int | None = None) -> None:
        self.settings, path = settings, Path(onnx_file)
        if not path.is_file():
            raise InputError(f"There is no detector file {path}.")
        shape = 2 * _STRIDE, 3 * _STRIDE
        try:
            self._session = Session(path.read_bytes(), threads=threads)
            trial = self._run(np.zeros((*shape, 3), np.uint8))
        except InputError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"{path} does not run as a DBNet on pictures of any size: {error}") from error
        if trial.shape != (1, 1, *shape) or not -0.01 < trial.min() <= trial.max() < 1.01:
            raise InputError(
                f"{path} is not a DBNet: it gives no map of probabilities at the picture's size."
            )

    def _run(self, rgb: np.ndarray) -> np.ndarray:
        planes = np.stack(cv2.split(rgb)[:: 1 if self.settings.rgb else -1])
        mean, std = np.array([self.settings.mean, self.settings.std], np.float32)[..., None, None]
        return np.asarray(self._session(((planes - mean) / std)[None])[0])

    def words(self, rgb: np.ndarray) -> np.ndarray:
        """(H, W, 3) uint8 -> (H, W) uint8, with 1 on words."""
        height, width = rgb.shape[:2]
        padded = cv2.copyMakeBorder(rgb, 0, -height % _STRIDE, 0, -width % _STRIDE, cv2.BORDER_REPLICATE)
        probability = self._run(padded)[0, 0]
        kernels = probability > self.settings.threshold
        count, numbers = cv2.connectedComponents(kernels.view(np.uint8))
        sums, sizes = (
            np.bincount(numbers[kernels], weights, count) for weights in (probability[kernels], None)
        )
        kept = (sums >= self.settings.least_score * sizes) & (sizes > 0)
        words = np.zeros((height, width), np.uint8)
        outlines = cv2.findContours(kept[numbers].view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for outline in outlines[0]:
            if (size := cv2.contourArea(outline)) >= _LEAST_KERNEL:
                reach = round(self.settings.growth * size / cv2.arcLength(outline, True)) + 1
                cv2.fillPoly(words, [outline], (1,))
                cv2.polylines(words, [outline], True, (1,), 2 * reach)
        return words
