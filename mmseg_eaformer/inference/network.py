"""A model made ready for prediction: arrays in, arrays out."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from mmcv.cnn import fuse_conv_bn

from ..errors import InputError
from ..models import EAFormer
from ..models.backbone import STRIDES
from ..models.layers import resize
from ..models.precision import precision_context, uses_bf16


class Logits(NamedTuple):
    """Text minus background, at the size of the picture."""

    strokes: np.ndarray
    area: np.ndarray


def choose_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]}") from error
    return device


class Network:
    def __init__(self, model: EAFormer, device: torch.device, precision: str) -> None:
        self.device, self.precision = device, precision
        self.model = fuse_conv_bn(model).eval().to(device).requires_grad_(False)
        if uses_bf16(precision, device):
            for weight in self.model.parameters():
                if weight.ndim > 1:
                    weight.data = weight.data.bfloat16()
        preprocessor = model.data_preprocessor
        mean, std = (
            getattr(preprocessor, name, torch.tensor(plain)) for name, plain in (("mean", 0), ("std", 1))
        )
        self._gain, self._offset = (1 / std).to(device), (-mean / std).to(device)

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray) -> Logits:
        height, width = rgb.shape[:2]
        below, right = -height % STRIDES[-1], -width % STRIDES[-1]
        padded = cv2.copyMakeBorder(rgb, 0, below, 0, right, cv2.BORDER_REPLICATE)
        bgr = torch.from_numpy(np.stack(cv2.split(padded)[::-1]))[None].to(self.device)
        inputs = (bgr.flip(1) if self.model.takes_rgb else bgr).float().mul_(self._gain).add_(self._offset)
        with precision_context(self.precision, self.device):
            features = self.model.extract_feat(inputs, [(height, width)], bgr)
            strokes = self.model.decode_head(features)
        area = features.guidance.area_logits if features.guidance else None

        def margin(logits: torch.Tensor) -> np.ndarray:
            difference = logits if logits.shape[1] == 1 else logits[:, 1:2] - logits[:, :1]
            return resize(difference, inputs.shape[2:])[0, 0, :height, :width].cpu().numpy()

        return Logits(margin(strokes), margin(strokes if area is None else area))
