"""SegFormer's transformer block, with mmseg's parameter names.

x = x + Attention(query=Norm(x), kv=Norm(x))
x = x + MixFFN(Norm(x))                                                 MiTBlock
MixFFN(x) = Linear(GELU(DepthwiseConv3x3(Linear(x))))                   MixFFN
"""

from collections.abc import Iterable
from typing import cast

import torch.nn.functional as F
from mmcv.cnn.bricks import DropPath
from torch import Tensor, nn

from .attention import ReducedAttention
from .bands import mix_in_bands
from .layers import ChannelNorm, pointwise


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


class MixFFN(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        # The keys are these layers' places in mmseg's sequence.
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
        return mix_in_bands(self._mix, x, self.hidden)
