"""Small layers on (batch, channels, height, width) tensors that lie channels-last in memory.

That one layout serves convolutions, layer norms and attention alike, so nothing is copied between them.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_WIDEST_VECTOR = 16  # floats, with AVX-512


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def lay_channels_last(model: nn.Module) -> None:
    """Lay out the weights of every part, stock ones too, so that their outputs lie channels-last."""
    for weight in model.parameters():
        if weight.ndim == 4 and min(weight.shape[1:]) > 1:  # for the others, the layouts are the same
            weight.data = channels_last(weight.data)
    for part in filter(_is_narrow_shortcut, model.modules()):
        part.register_forward_pre_hook(_channels_first)


def _is_narrow_shortcut(part: nn.Module) -> bool:
    """On a CPU, such a layer's channels-last gradient corrupts memory or never ends (oneDNN issue 6035)."""
    is_narrow = isinstance(part, nn.Conv2d) and part.in_channels < _WIDEST_VECTOR
    return is_narrow and part.kernel_size == (1, 1) and part.stride != (1, 1)


def _channels_first(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0].contiguous()


def as_picture(values: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Values in the order (B, H, W, C) as (B, C, H, W).

    Flattening first resets the strides of axes of length one, from which torch guesses the layout.
    """
    return values.reshape(-1).view(shape).permute(0, 3, 1, 2)


def is_exporting() -> bool:
    """Whether a graph is being recorded, in which no Python branch may depend on a size or a value."""
    # torch 2.1 has only the first of these, and the newest releases drop the tracer.
    probes = getattr(torch.jit, "is_tracing", None), getattr(torch.compiler, "is_compiling", None)
    return any(probe is not None and probe() for probe in probes)


def is_cpu_inference(x: Tensor) -> bool:
    """Whether work may be cut into pieces that stay in the cache. A graph would freeze their number."""
    return x.is_cpu and not torch.is_grad_enabled() and not is_exporting()


def pointwise(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A linear layer on every pixel. ``weight`` is (out, in) or (out, in, 1, 1)."""
    if x.is_cpu:  # convolutions go to oneDNN, which on AMD processors is twice as fast as MKL's products
        return F.conv2d(x, weight.reshape(*weight.shape[:2], 1, 1), bias)
    return F.linear(x.permute(0, 2, 3, 1), weight.flatten(1), bias).permute(0, 3, 1, 2)


def resize(x: Tensor, size: tuple[int, ...], align_corners: bool = False) -> Tensor:
    if not is_exporting() and x.shape[2:] == size:
        return x
    return F.interpolate(x, size, mode="bilinear", align_corners=align_corners)


class ChannelNorm(nn.LayerNorm):
    """Layer norm over the channels of each pixel."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, eps=1e-6)  # as in SegFormer's pretrained weights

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
