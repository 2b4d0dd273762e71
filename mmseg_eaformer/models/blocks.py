"""The MiT transformer block, with mmseg's parameter names."""

from collections.abc import Iterable
from typing import cast

import torch.nn.functional as F
from mmcv.cnn.bricks import DropPath
from torch import Tensor, nn

from .attention import ReducedAttention
from .layers import ChannelNorm, in_bands, is_cpu_inference, pointwise

_HIDDEN_IN_CACHE = 1 << 21


class MixFFN(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        self.layers = nn.ModuleDict(
            {
                "0": nn.Conv2d(channels, hidden, 1),
                "1": nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden),
                "4": nn.Conv2d(hidden, channels, 1),
            }
        )

    def _mix(self, x: Tensor) -> Tensor:
        widen, depthwise, narrow = cast(Iterable[nn.Conv2d], self.layers.values())
        x = depthwise(pointwise(x, widen.weight, widen.bias))
        return pointwise(F.gelu(x), narrow.weight, narrow.bias)

    def forward(self, x: Tensor) -> Tensor:
        if not is_cpu_inference(x):
            return self._mix(x)

        def band(top: int, bottom: int) -> Tensor:
            above = min(top, 1)  # the 3x3 convolution needs a row of context
            return self._mix(x[:, :, top - above : bottom + 1])[:, :, above : above + bottom - top]

        # Wide layers get tall bands, since every band repacks the weights.
        rows = max(_HIDDEN_IN_CACHE // (len(x) * x.shape[3] * self.hidden), self.hidden // 16, 8)
        return in_bands(band, x.shape[2], rows)


class MiTBlock(nn.Module):
    def __init__(
        self, channels: int, heads: int, reduction: int, mlp_ratio: int, drop_path: float, window: int | None
    ) -> None:
        super().__init__()
        self.norm1 = ChannelNorm(channels)
        self.attn = ReducedAttention(channels, heads, reduction, window)
        self.norm2 = ChannelNorm(channels)
        self.ffn = MixFFN(channels, mlp_ratio * channels)
        self.drop_path = DropPath(drop_path)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm1(x)
        x = x + self.drop_path(self.attn(normed, normed))
        return x + self.drop_path(self.ffn(self.norm2(x)))
