"""SegFormer's efficient attention, and the paper's symmetric cross-attention.

Shapes: B batch, C channels, H and W the queries' grid, N queries, M keys, D channels a head.
"""

from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from .layers import ChannelNorm, PatchEmbedding, as_picture, is_cpu_inference, pointwise

_SCORES_IN_CACHE = 1 << 21
_FEW_KEYS = 256


def _attend_by_convolutions(query: Tensor, key: Tensor, value: Tensor, mixed: Tensor) -> None:
    """One head of one picture: (N, D), (M, D), (M, D) into (N, D). See ``pointwise`` for the reason."""
    key, value = key * key.shape[1] ** -0.5, value.T.contiguous()
    rows = max(_SCORES_IN_CACHE // len(key), 1)
    for piece, target in zip(query.split(rows), mixed.split(rows), strict=True):
        scores = pointwise(as_picture(piece, (1, 1, *piece.shape)), key).permute(0, 2, 3, 1)
        target.copy_(pointwise(torch.softmax(scores, -1, out=scores).permute(0, 3, 1, 2), value)[0, :, 0].T)


def _attend_by_products(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """In bfloat16 on a CPU, plain products are about three times as fast as torch's fused kernel."""
    key = (key * key.shape[-1] ** -0.5).transpose(-1, -2)

    def mix(piece: Tensor) -> Tensor:
        scores = piece @ key
        return (scores if mask is None else scores.add_(mask)).softmax(-1) @ value

    pieces = query.split(max(2 * _SCORES_IN_CACHE // key[:, :, 0].numel(), 256), dim=2)
    if (
        key.shape[-1] > _FEW_KEYS and torch.is_grad_enabled()
    ):  # recompute the scores, as the fused kernel does
        return torch.cat([checkpoint(mix, piece, use_reentrant=False) for piece in pieces], dim=2)
    return mix(query) if len(pieces) == 1 else torch.cat([mix(piece) for piece in pieces], dim=2)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """softmax(Q K' / sqrt(D) + mask) V for each head: (B, N, C), (B, M, C), (B, M, C) -> (B, N, C)."""
    query, key, value = (x.reshape(*x.shape[:2], heads, -1).transpose(1, 2) for x in (query, key, value))
    if is_cpu_inference(query) and mask is None and key.shape[2] > _FEW_KEYS:
        mixed = torch.empty_like(query)
        for at in product(range(len(query)), range(heads)):
            _attend_by_convolutions(query[at], key[at], value[at], mixed[at])
    elif query.is_cpu and query.dtype == torch.bfloat16:
        mixed = _attend_by_products(query, key, value, mask)
    else:
        mixed = F.scaled_dot_product_attention(query, key, value, mask)
    return mixed.transpose(1, 2).flatten(2)


def _split_windows(x: Tensor, side: int, rows: int, columns: int) -> Tensor:
    """(B, H, W, C) -> (B * rows * columns, side * side, C), padded with zeros."""
    _, height, width, channels = x.shape
    x = F.pad(x, (0, 0, 0, columns * side - width, 0, rows * side - height))
    return x.reshape(-1, rows, side, columns, side, channels).transpose(2, 3).reshape(-1, side**2, channels)


def attend_in_windows(query: Tensor, key_value: Tensor, heads: int, side: int, reduction: int) -> Tensor:
    """Attention within squares of ``side`` queries, on (B, H, W, C) tensors: linear in the pixels."""
    _, height, width, channels = query.shape
    rows, columns = (height + side - 1) // side, (width + side - 1) // side
    key_side = side // reduction
    real_keys = _split_windows(torch.ones_like(key_value[..., :1]), key_side, rows, columns)
    key, value = _split_windows(key_value, key_side, rows, columns).chunk(2, dim=-1)
    mask = (real_keys.transpose(1, 2)[:, None] - 1) * 1e4
    mixed = attend(_split_windows(query, side, rows, columns), key, value, heads, mask)
    mixed = mixed.reshape(-1, rows, columns, side, side, channels).transpose(2, 3)
    return mixed.reshape(-1, rows * side, columns * side, channels)[:, :height, :width]


class ReducedAttention(nn.Module):
    """Attention whose keys and values come from a grid that is ``reduction`` times coarser."""

    def __init__(self, channels: int, heads: int, reduction: int, window: int | None = None) -> None:
        super().__init__()
        self.heads, self.reduction, self.window = heads, reduction, window
        # Only holds the projections, under the names that mmseg's checkpoints give them.
        self.attn = nn.MultiheadAttention(channels, heads)
        if reduction > 1:
            self.sr = nn.Conv2d(channels, channels, reduction, reduction)
            self.norm = ChannelNorm(channels)

    def forward(self, x: Tensor, source: Tensor) -> Tensor:
        if self.reduction > 1:
            source = self.norm(self.sr(source))
        sizes = [self.attn.embed_dim, 2 * self.attn.embed_dim]
        weights, biases = self.attn.in_proj_weight.split(sizes), self.attn.in_proj_bias.split(sizes)
        query = pointwise(x, weights[0], biases[0]).permute(0, 2, 3, 1)
        key_value = pointwise(source, weights[1], biases[1]).permute(0, 2, 3, 1)
        if self.window is None:
            key, value = key_value.flatten(1, 2).chunk(2, dim=-1)
            mixed = attend(query.flatten(1, 2), key, value, self.heads)
        else:
            mixed = attend_in_windows(query, key_value, self.heads, self.window, self.reduction)
        return pointwise(as_picture(mixed, query.shape), self.attn.out_proj.weight, self.attn.out_proj.bias)


class SymmetricCrossAttention(nn.Module):
    """F' = Attention(query=E, kv=F) + Attention(query=F, kv=E) + F, with E the embedded text edges.

    ``queries`` is ``'both'``, or ``'edges'`` or ``'features'`` for one of the two terms alone.
    """

    def __init__(
        self, channels: int, heads: int, reduction: int, stride: int, queries: str, window: int | None
    ) -> None:
        super().__init__()
        if queries not in ("both", "edges", "features"):
            raise ValueError(f"fusion_queries must be 'both', 'edges' or 'features', not {queries!r}")
        self.edge_embedding = PatchEmbedding(1, channels, stride)
        settings = channels, heads, reduction, window
        self.edges_query = ReducedAttention(*settings) if queries != "features" else None
        self.features_query = ReducedAttention(*settings) if queries != "edges" else None

    def start_as_identity(self) -> None:
        """Leave a pretrained encoder undisturbed until training says otherwise."""
        # Most patches hold no edge. With a zero bias, their norm would divide by almost nothing.
        self.edge_embedding.projection.reset_parameters()
        for attention in (self.edges_query, self.features_query):
            if attention is not None:
                for parameter in attention.attn.out_proj.parameters():
                    nn.init.zeros_(parameter)

    def forward(self, features: Tensor, text_edges: Tensor) -> Tensor:
        edges = self.edge_embedding(text_edges)
        fused = features
        if self.edges_query is not None:
            fused = fused + self.edges_query(edges, features)
        if self.features_query is not None:
            fused = fused + self.features_query(features, edges)
        return fused
