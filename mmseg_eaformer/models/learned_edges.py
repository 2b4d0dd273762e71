"""A small learned edge operator, in the manner of HED (Xie and Tu, 2015)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from eaformer.labels.masks import BACKGROUND, IGNORE, TEXT

from .canny import Sizes, without_padding
from .layers import channels_last, resize


@MODELS.register_module()
class LearnedEdges(nn.Module):
    """Like ``CannyEdges``, but the edges are probabilities: the sum of a side output from each stage.

    ``channels`` are the stages' widths. Each stage after the first halves the size.
    """

    def __init__(self, channels: Sequence[int] = (8, 16, 32)) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(before, width, 3, 2 if stage else 1, padding=1, bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(inplace=True),
                nn.Conv2d(width, width, 3, padding=1),
                nn.ReLU(inplace=True),
            )
            for stage, (before, width) in enumerate(zip((3, *channels), channels, strict=False))
        )
        self.sides = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in channels)

    def forward(self, pixels: Tensor, sizes: Sizes | None = None) -> Tensor:
        pixels, inside = without_padding(pixels.float(), sizes)
        x, logits = channels_last(pixels / 64 - 2), torch.full_like(inside, -2)  # few pixels are edges
        for stage, side in zip(self.stages, self.sides, strict=True):
            x = stage(x)
            logits = logits + resize(side(x).float().contiguous(), pixels.shape[2:])
        return logits.sigmoid() * inside


def outline_labels(masks: Tensor) -> Tensor:
    """(B, 1, H, W) labels -> 1 on both sides of the outlines, and 255 on and beside ignored pixels."""
    text, background, ignored = (
        F.max_pool2d((masks == label).float(), 3, 1, 1) > 0 for label in (TEXT, BACKGROUND, IGNORE)
    )
    return (text & background).long().masked_fill_(ignored, IGNORE)
