"""A model made ready for prediction: arrays in, arrays out."""

import cv2
import numpy as np
import torch
from mmcv.cnn import fuse_conv_bn
from torch import Tensor

from eaformer.errors import InputError
from eaformer.prediction.backend import Logits

from ..models import EAFormer
from ..models.backbone import STRIDES
from ..models.dbnet import area_logits
from ..models.features import GuidedFeatures
from ..models.layers import resize
from ..models.precision import precision_context, uses_bf16


def choose_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]}") from error
    return device


def margin(logits: Tensor, features: GuidedFeatures, size: tuple[int, ...]) -> Tensor:
    """(B, H, W) log-odds of text, without the padding."""
    difference = logits[:, 1:2] - logits[:, :1] if int(logits.shape[1]) > 1 else logits
    return resize(difference, features.inputs.shape[2:])[:, 0, : size[0], : size[1]]


class Network:
    """Pictures are RGB. A fourth channel, with 255 on words, takes the place of the model's detector."""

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

    def encode(self, rgb: Tensor, size: tuple[int, int], area: Tensor | None = None) -> GuidedFeatures:
        """``rgb`` is (1, 3, H, W) from 0 to 255, padded from ``size`` to the model's stride."""
        bgr = rgb.flip(1)
        inputs = ((rgb if self.model.takes_rgb else bgr).float() * self._gain).add_(self._offset)
        with precision_context(self.precision, self.device):
            return self.model.extract_feat(inputs, [size], bgr, area)

    @torch.inference_mode()
    def features(self, picture: np.ndarray) -> GuidedFeatures:
        height, width = picture.shape[:2]
        below, right = -height % STRIDES[-1], -width % STRIDES[-1]
        padded = cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_REPLICATE)
        planes = torch.from_numpy(np.stack(cv2.split(padded)))[None].to(self.device)
        area = area_logits(planes[:, 3:] / 255) if picture.shape[2] == 4 else None
        return self.encode(planes[:, :3], (height, width), area)

    @torch.inference_mode()
    def __call__(self, picture: np.ndarray) -> Logits:
        features = self.features(picture)
        with precision_context(self.precision, self.device):
            strokes = self.model.decode_head(features)
        area = features.guidance.area_logits if features.guidance else None
        both = strokes, strokes if area is None else area
        return Logits(*(margin(logits, features, picture.shape)[0].cpu().numpy() for logits in both))
