"""DINOv2-small (Oquab and others, arXiv 2304.07193), frozen, with the bundled 7-bit copy of its weights."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from eaformer.prediction.judging import PATCH
from eaformer.prediction.weights import FROZEN_PREFIX, read_frozen_tensors

WIDTH = 384
_HEADS, _DEPTH = 6, 12


class _Frozen(nn.Module):
    """Its tensors are buffers outside the state dict, so no checkpoint holds a second copy."""

    def __init__(self, name: str) -> None:
        super().__init__()
        for key, array in read_frozen_tensors().items():
            owner, _, own_name = key.removeprefix(FROZEN_PREFIX).rpartition(".")
            if owner == name:
                self.register_buffer(own_name, torch.from_numpy(array), persistent=False)


class _Linear(_Frozen):
    weight: Tensor  # (in, out) int8
    scale: Tensor
    bias: Tensor

    def forward(self, x: Tensor) -> Tensor:
        return x @ (self.weight.float() * self.scale) + self.bias


class _Norm(_Frozen):
    weight: Tensor
    bias: Tensor

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, (WIDTH,), self.weight, self.bias, eps=1e-6)


class _Embedding(_Frozen):
    class_token: Tensor  # (1, 1, WIDTH), with its position added
    positions: Tensor  # (1, WIDTH, 37, 37)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.patches = _Linear(f"{name}.patches")

    def forward(self, x: Tensor) -> Tensor:
        patches = F.pixel_unshuffle(x, PATCH)
        positions = F.interpolate(self.positions.float(), patches.shape[2:], mode="bilinear")
        tokens = self.patches(patches.flatten(2).transpose(1, 2)) + positions.flatten(2).transpose(1, 2)
        return torch.cat([self.class_token.expand(x.shape[0], -1, -1), tokens], dim=1)


class _Block(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.norm1, self.norm2 = _Norm(f"{name}.norm1"), _Norm(f"{name}.norm2")
        self.qkv, self.projection = _Linear(f"{name}.qkv"), _Linear(f"{name}.projection")
        self.widen, self.narrow = _Linear(f"{name}.widen"), _Linear(f"{name}.narrow")

    def forward(self, x: Tensor) -> Tensor:
        # The attention's scale and the layer scales are already in the weights.
        heads = self.qkv(self.norm1(x)).unflatten(2, (3 * _HEADS, WIDTH // _HEADS)).transpose(1, 2)
        query, key, value = heads.split(_HEADS, dim=1)
        mixed = (query @ key.transpose(2, 3)).softmax(-1) @ value
        x = x + self.projection(mixed.transpose(1, 2).flatten(2))
        wide = self.widen(self.norm2(x))
        # GELU, in the one order of operations that ONNX Runtime knows to fuse.
        return x + self.narrow(wide * (torch.erf(wide / 2**0.5) + 1) * 0.5)


class FrozenDinoV2(nn.Module):
    """(B, 3, 14 h, 14 w) RGB with ImageNet's normalisation -> (B, 384 a layer, h, w) normalised features."""

    def __init__(self, layers: Sequence[int]) -> None:
        super().__init__()
        if not layers or not set(layers) <= set(range(1, _DEPTH + 1)):
            raise ValueError(f"layers are numbered from 1 to {_DEPTH}, not {layers}")
        self.layers = set(layers)
        self.embedding = _Embedding("embedding")
        self.blocks = nn.ModuleList(_Block(f"blocks.{index}") for index in range(max(layers)))

    def forward(self, x: Tensor) -> Tensor:
        tokens, kept = self.embedding(x), []
        for layer, block in enumerate(self.blocks, start=1):
            tokens = block(tokens)
            if layer in self.layers:
                kept.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(kept, dim=2).transpose(1, 2).unflatten(2, (x.shape[2] // PATCH, x.shape[3] // PATCH))
