"""A frozen, pretrained DBNet from an ONNX file, as the detector."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from eaformer.errors import InputError
from eaformer.extras import import_onnx_package, onnx_session_options
from eaformer.files import PathLike

_STRIDE = 32
_SURE = 4.0  # the log-odds that stand for inside a word, and negated for outside
_LEAST_KERNEL = 4  # pixels


def area_logits(coverage: Tensor) -> Tensor:
    """(B, 1, H, W) from 0 to 1 -> the two-class logits that a detector gives."""
    return torch.cat([1 - coverage, coverage], dim=1) * _SURE


@MODELS.register_module()
class OnnxDBNet(nn.Module):
    """Has no parameters, so there is no area loss. It runs on the CPU, wherever the model is.

    Args:
        onnx_file: A graph from (B, 3, H, W) floats to (B, 1, H, W) probabilities of shrunken words.
            A weights file leaves it out, so prediction is given it again.
        mean, std, rgb: How the graph wants its pixels. The defaults are PP-OCR's.
        threshold: The probability above which a pixel is in a shrunken word.
        growth: Each grows by this times its area over its perimeter, which undoes DBNet's shrinking.
    """

    def __init__(
        self,
        onnx_file: PathLike | None = None,
        mean: Sequence[float] = (127.5, 127.5, 127.5),
        std: Sequence[float] = (127.5, 127.5, 127.5),
        rgb: bool = False,
        threshold: float = 0.3,
        growth: float = 2.0,
    ) -> None:
        super().__init__()
        self.onnx_file, self.rgb, self.threshold, self.growth = onnx_file, rgb, threshold, growth
        self._mean, self._std = (np.array(values, np.float32)[:, None, None] for values in (mean, std))
        if onnx_file is not None:
            self._open(Path(onnx_file))

    def _settings(self) -> tuple:
        return self._mean.ravel().tolist(), self._std.ravel().tolist(), self.rgb, self.threshold, self.growth

    def with_file(self, onnx_file: PathLike) -> "OnnxDBNet":
        """A detector with these settings, and that graph."""
        return type(self)(onnx_file, *self._settings())

    def __reduce__(self) -> tuple:
        """A session cannot be copied, so a copy opens the file again."""
        return type(self), (self.onnx_file, *self._settings())

    def _open(self, path: Path) -> None:
        onnxruntime = import_onnx_package("onnxruntime")
        if not path.is_file():
            raise InputError(f"There is no detector file {path}.")
        options = onnx_session_options()
        options.log_severity_level = 4  # its errors are raised too
        shape = 2 * _STRIDE, 3 * _STRIDE
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
            trial = self._run(np.zeros((*shape, 3), np.uint8))
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"{path} does not run as a DBNet on pictures of any size: {error}") from error
        if trial.shape != (1, 1, *shape) or not -0.01 < trial.min() <= trial.max() < 1.01:
            raise InputError(
                f"{path} is not a DBNet: it gives no map of probabilities at the picture's size."
            )

    def _run(self, bgr: np.ndarray) -> np.ndarray:
        planes = np.stack(cv2.split(bgr)[:: -1 if self.rgb else 1])
        batch = ((planes - self._mean) / self._std)[None]
        return np.asarray(self._session.run(None, {self._session.get_inputs()[0].name: batch})[0])

    def words(self, bgr: np.ndarray) -> np.ndarray:
        """(H, W, 3) uint8 -> (H, W) uint8, with 1 on words."""
        if self.onnx_file is None:
            raise InputError(
                "This model needs its DBNet. Give the ONNX file as `eaformer predict --detector FILE`, "
                "or as model.neck.detector.onnx_file in the config."
            )
        height, width = bgr.shape[:2]
        padded = cv2.copyMakeBorder(bgr, 0, -height % _STRIDE, 0, -width % _STRIDE, cv2.BORDER_REPLICATE)
        kernels = (self._run(padded)[0, 0] > self.threshold).view(np.uint8)
        words = np.zeros((height, width), np.uint8)
        for outline in cv2.findContours(kernels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if (size := cv2.contourArea(outline)) >= _LEAST_KERNEL:
                reach = round(self.growth * size / cv2.arcLength(outline, True)) + 1
                cv2.fillPoly(words, [outline], (1,))
                cv2.polylines(words, [outline], True, (1,), 2 * reach)
        return words

    def forward(self, pixels: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        pictures = pixels.to("cpu", torch.uint8).permute(0, 2, 3, 1).contiguous().numpy()
        words = torch.from_numpy(np.stack([self.words(picture) for picture in pictures]))
        return area_logits(words[:, None].to(pixels.device, torch.float32)), ()
