"""A feature pyramid made only of layers that run fast in int8."""

from collections.abc import Sequence
from itertools import pairwise

import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from .pretrained import explain_failed_fetch


def _convolution(before: int, after: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(before, after, 3, stride, padding=1)


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = _convolution(channels, channels), _convolution(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.second(F.relu(self.first(x))))


class _Merge(nn.Module):
    """One step down the pyramid: the coarser level, enlarged, joins the encoder's level of that size."""

    def __init__(self, coarse: int, lateral: int, channels: int) -> None:
        super().__init__()
        self.coarse, self.lateral = nn.Conv2d(coarse, channels, 1), nn.Conv2d(lateral, channels, 1)
        self.smooth = _convolution(channels, channels)

    def forward(self, coarse: Tensor, lateral: Tensor) -> Tensor:
        enlarged = F.interpolate(self.coarse(coarse), scale_factor=2.0)
        return F.relu(self.smooth(F.relu(enlarged + self.lateral(lateral))))


@MODELS.register_module()
class PyramidEncoder(BaseModule):
    """An encoder, one more stage for context, and a top-down path. It returns only the finest level.

    Args:
        encoder: Config of a backbone whose levels each have half the size of the one before.
        in_channels: Their widths.
        channels: The pyramid's widths from fine to coarse, the added stage's last.
        context_blocks: Residual blocks in the added stage.
    """

    def __init__(
        self,
        encoder: dict,
        in_channels: Sequence[int] = (64, 128, 256),
        channels: Sequence[int] = (64, 96, 160, 256),
        context_blocks: int = 2,
    ) -> None:
        super().__init__()
        self.encoder = MODELS.build(encoder)
        self.context = nn.Sequential(
            _convolution(in_channels[-1], channels[-1], stride=2),
            nn.ReLU(),
            *(_Residual(channels[-1]) for _ in range(context_blocks)),
        )
        self.merges = nn.ModuleList(
            _Merge(coarse, lateral, width)
            for (width, coarse), lateral in zip(pairwise(channels), in_channels, strict=True)
        )

    def init_weights(self) -> None:
        with explain_failed_fetch(self.encoder.init_cfg, "model.neck.detector.body.encoder.init_cfg"):
            super().init_weights()

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = self.encoder(x)
        x = self.context(levels[-1])
        for merge, level in zip(self.merges[::-1], levels[::-1], strict=True):
            x = merge(x, level)
        return [x]
