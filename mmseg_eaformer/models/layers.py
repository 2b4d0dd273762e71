"""Small layers on (batch, channels, height, width) tensors that lie channels-last in memory.

That one layout serves convolutions, layer norms and attention alike, so nothing is copied between them.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def as_picture(values: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Values in the order (B, H, W, C) as (B, C, H, W).

    Flattening first resets the strides of axes of length one, from which torch guesses the layout.
    """
    return values.reshape(-1).view(shape).permute(0, 3, 1, 2)


def is_cpu_inference(x: Tensor) -> bool:
    """Whether work may be cut into pieces that stay in the cache. A trace would freeze their number."""
    return x.is_cpu and not torch.is_grad_enabled() and not torch.jit.is_tracing()


def in_bands(compute: Callable[[int, int], Tensor], height: int, rows: int) -> Tensor:
    """Join ``compute(top, bottom)`` over bands of ``rows`` rows.

    The system maps a large tensor afresh, page by page, which on a CPU can cost more than the arithmetic.
    Small ones reuse memory that is still in the cache, provided that none of them outlives its band.
    """
    band = compute(0, min(rows, height))
    if rows >= height:
        return band
    whole = band.new_empty((len(band), height, band.shape[3], band.shape[1])).permute(0, 3, 1, 2)
    whole[:, :, :rows] = band
    for top in range(rows, height, rows):
        whole[:, :, top : top + rows] = compute(top, min(top + rows, height))
    return whole


def pointwise(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A linear layer on every pixel. ``weight`` is (out, in) or (out, in, 1, 1)."""
    if x.is_cpu:  # convolutions go to oneDNN, which on AMD processors is twice as fast as MKL's products
        return F.conv2d(x, weight.reshape(*weight.shape[:2], 1, 1), bias)
    return F.linear(x.permute(0, 2, 3, 1), weight.flatten(1), bias).permute(0, 3, 1, 2)


def resize(x: Tensor, size: tuple[int, ...], align_corners: bool = False) -> Tensor:
    if not torch.jit.is_tracing() and x.shape[2:] == size:
        return x
    return F.interpolate(x, size, mode="bilinear", align_corners=align_corners)


def resize_rows(x: Tensor, size: tuple[int, ...], top: int, bottom: int, align_corners: bool) -> Tensor:
    """Those rows of ``resize(x, size)``. For a part, the height must grow by a whole factor."""
    if bottom - top == size[0]:
        return resize(x, size, align_corners)
    ratio = size[0] // x.shape[2]
    first, last = max(top // ratio - 1, 0), min((bottom - 1) // ratio + 2, x.shape[2])
    rows = resize(x[:, :, first:last], ((last - first) * ratio, size[1]))
    return rows[:, :, top - first * ratio : bottom - first * ratio]


class ChannelNorm(nn.LayerNorm):
    """Layer norm over the channels of each pixel."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, eps=1e-6)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class PatchEmbedding(nn.Module):
    """SegFormer's overlapping patch embedding."""

    def __init__(self, in_channels: int, channels: int, stride: int) -> None:
        super().__init__()
        self.projection = nn.Conv2d(in_channels, channels, 2 * stride - 1, stride, padding=stride - 1)
        self.norm = ChannelNorm(channels)

    def forward(self, x: Tensor, addend: Tensor | None = None) -> Tensor:
        x = channels_last(self.projection(x))
        return self.norm(x if addend is None else x + addend)
