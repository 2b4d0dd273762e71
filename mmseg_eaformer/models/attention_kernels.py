"""softmax(Q K' / sqrt(D) + mask) V by the fastest means at hand. Each gives the same result.

Shapes: B batch, A heads, N queries, M keys, D channels a head.
"""

from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from .layers import as_picture, is_cpu_inference, pointwise

_CACHE_BYTES = 8 << 20  # for the scores of one piece of the queries, so that they stay in a CPU's cache
_FEW_KEYS = 256  # with no more than these, the scores are too small for pieces or recomputation to pay
_LEAST_QUERIES = 256  # in a piece; with fewer, the calls cost more than the products


def scaled_dot_product(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """(B, A, N, D), (B, A, M, D), (B, A, M, D) -> (B, A, N, D)."""
    if is_cpu_inference(query) and mask is None and key.shape[2] > _FEW_KEYS:
        mixed = torch.empty_like(query)
        for head in product(range(query.shape[0]), range(query.shape[1])):
            _by_convolutions(query[head], key[head], value[head], mixed[head])
        return mixed
    if query.is_cpu and query.dtype == torch.bfloat16:
        return _by_products(query, key, value, mask)
    return F.scaled_dot_product_attention(query, key, value, mask)


def _by_convolutions(query: Tensor, key: Tensor, value: Tensor, mixed: Tensor) -> None:
    """One head of one picture: (N, D), (M, D), (M, D) into (N, D). See ``pointwise`` for the reason."""
    key, value = key * key.shape[1] ** -0.5, value.T.contiguous()
    rows = max(_CACHE_BYTES // (torch.float32.itemsize * len(key)), 1)
    for piece, target in zip(query.split(rows), mixed.split(rows), strict=True):
        scores = pointwise(as_picture(piece, (1, 1, *piece.shape)), key).permute(0, 2, 3, 1)
        weights = torch.softmax(scores, -1, out=scores).permute(0, 3, 1, 2)
        target.copy_(pointwise(weights, value)[0, :, 0].T)


def _by_products(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """In bfloat16 on a CPU, plain products are about three times as fast as torch's fused kernel."""
    key = (key * key.shape[-1] ** -0.5).transpose(-1, -2)

    def mix(piece: Tensor) -> Tensor:
        scores = piece @ key
        return (scores if mask is None else scores.add_(mask)).softmax(-1) @ value

    bytes_a_query = query.element_size() * key[:, :, 0].numel()
    pieces = query.split(max(_CACHE_BYTES // bytes_a_query, _LEAST_QUERIES), dim=2)
    if key.shape[-1] > _FEW_KEYS and torch.is_grad_enabled():
        # The backward pass computes the scores again, as it does after the fused kernel.
        return torch.cat([checkpoint(mix, piece, use_reentrant=False) for piece in pieces], dim=2)
    return mix(query) if len(pieces) == 1 else torch.cat([mix(piece) for piece in pieces], dim=2)
