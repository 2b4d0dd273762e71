"""A frozen, pretrained DBNet from an ONNX file, as the detector."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from mmseg.registry import MODELS
from torch import Tensor

from eaformer.errors import InputError
from eaformer.files import PathLike
from eaformer.prediction.dbnet import DBNet, DBNetSettings
from eaformer.prediction.network import DETECTOR_ODDS

from .pixels import ReadsPixels


def area_logits(coverage: Tensor) -> Tensor:
    """(B, 1, H, W) from 0 to 1 -> the two-class logits that a detector gives."""
    return torch.cat([1 - coverage, coverage], dim=1) * DETECTOR_ODDS


@MODELS.register_module()
class OnnxDBNet(ReadsPixels):
    """Has no parameters, so there is no area loss. It runs on the CPU, wherever the model is.

    Args:
        onnx_file: The graph. A weights file leaves it out, so prediction is given it again.
        **settings: Those of ``DBNetSettings``.
    """

    def __init__(self, onnx_file: PathLike | None = None, **settings: Any) -> None:
        super().__init__()
        self.settings = DBNetSettings(**settings)
        self.dbnet = None if onnx_file is None else DBNet(onnx_file, self.settings, torch.get_num_threads())

    @property
    def description(self) -> dict[str, Any]:
        """A detector that has one is run by ``Predictor`` itself, before the network."""
        return dict(asdict(self.settings), type="OnnxDBNet")

    def forward(self, inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        if self.dbnet is None:
            raise InputError(
                "This model needs its DBNet: set model.neck.detector.onnx_file, or pass --detector."
            )
        pictures = self.original_pixels(inputs).flip(1).permute(0, 2, 3, 1).contiguous().cpu().numpy()
        words = torch.from_numpy(np.stack([self.dbnet.words(rgb) for rgb in pictures]))
        return area_logits(words[:, None].to(inputs.device, torch.float32)), ()
