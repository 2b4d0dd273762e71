"""A second opinion on where text is, from a network that has seen the world."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from eaformer.labels.masks import IGNORE, TEXT

from .dinov2 import PATCH, WIDTH, FrozenDinoV2

_TRAINING_PIXELS_A_PATCH = 32  # about what prediction shows it of a photo


@MODELS.register_module()
class TextJudge(nn.Module):
    """The log-odds that each quarter of a patch holds text, from a small head on a frozen DINOv2-small.

    A network that finds strokes takes bricks, petals and fur for letters. ``Predictor`` shows this one the
    whole picture, and drops the words that it does not believe in.

    Args:
        layers: The DINOv2 layers, from 1 to 12, whose features the head reads.
        channels: The head's width.
    """

    def __init__(self, layers: Sequence[int] = (6, 9, 12), channels: int = 96) -> None:
        super().__init__()
        self.dinov2 = FrozenDinoV2(layers)
        self.head = nn.Sequential(
            nn.Conv2d(WIDTH * len(set(layers)), channels, 1),
            nn.ReLU(),
            nn.Conv2d(channels, channels // 2, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels // 2, 4, 1),
            nn.PixelShuffle(2),
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """(B, 3, 14 h, 14 w) RGB with ImageNet's normalisation -> (B, 1, 2 h, 2 w)."""
        return self.head(self.dinov2(inputs))

    def loss(self, inputs: Tensor, area: Tensor) -> Tensor:
        """``area`` is (B, H, W) labels of the same size as the training crops ``inputs``."""
        size = [max(side // _TRAINING_PIXELS_A_PATCH, 1) * PATCH for side in inputs.shape[2:]]
        logits = self(F.interpolate(inputs, size, mode="bilinear", antialias=True))
        return cell_loss(logits, cell_labels(area, logits.shape[2:]))


def cell_labels(area: Tensor, shape: Sequence[int]) -> Tensor:
    """(B, H, W) labels -> (B, 1, *shape): text where a cell touches any, else ignored if it touches that."""
    text, ignored = (
        F.adaptive_max_pool2d((area[:, None] == label).float(), tuple(shape)) > 0 for label in (TEXT, IGNORE)
    )
    return torch.where(text, TEXT, ignored * IGNORE).to(torch.uint8)


def cell_loss(logits: Tensor, labels: Tensor) -> Tensor:
    counted = (labels != IGNORE).float()
    entropy = F.binary_cross_entropy_with_logits(logits.float(), (labels == TEXT).float(), reduction="none")
    return (entropy * counted).sum() / counted.sum().clamp(min=1)
