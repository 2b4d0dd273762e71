"""The paper's symmetric cross-attention, and SegFormer's efficient attention, of which it is made.

    F' = Attention(query=E, kv=F) + Attention(query=F, kv=E) + F            SymmetricCrossAttention
    Attention(query=X, kv=Y) = attend(X Wq, R(Y) Wk, R(Y) Wv) Wo            ReducedAttention
    attend(Q, K, V) = softmax(Q K' / sqrt(D)) V, for each head              attend

F are the features, E the embedded text edges, and R reduces a grid by a strided convolution and a norm.
Shapes: B batch, C channels, H and W the queries' grid, N queries, M keys, D channels a head.
"""

from torch import Tensor, nn

from .attention_kernels import scaled_dot_product
from .layers import ChannelNorm, PatchEmbedding, as_picture, pointwise
from .windows import join_windows, padding_mask, split_windows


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

    def forward(self, features: Tensor, text_edges: Tensor) -> Tensor:
        edges = self.edge_embedding(text_edges)
        fused = features
        if self.edges_query is not None:
            fused = fused + self.edges_query(edges, features)
        if self.features_query is not None:
            fused = fused + self.features_query(features, edges)
        return fused

    def start_as_identity(self) -> None:
        """Leave a pretrained encoder undisturbed until training says otherwise."""
        # Most patches hold no edge. With a zero bias, their norm would divide by almost nothing.
        self.edge_embedding.projection.reset_parameters()
        for attention in (self.edges_query, self.features_query):
            if attention is not None:
                for parameter in attention.attn.out_proj.parameters():
                    nn.init.zeros_(parameter)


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
        """Attention(query=x, kv=source), from and to (B, C, H, W)."""
        if self.reduction > 1:
            source = self.norm(self.sr(source))
        query, key_value = self._project(x, source)
        if self.window is None:
            key, value = key_value.flatten(1, 2).chunk(2, dim=-1)
            mixed = attend(query.flatten(1, 2), key, value, self.heads)
        else:
            mixed = attend_in_windows(query, key_value, self.heads, self.window, self.reduction)
        return pointwise(as_picture(mixed, query.shape), self.attn.out_proj.weight, self.attn.out_proj.bias)

    def _project(self, x: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        """The queries as (B, H, W, C), and the keys beside the values as (B, h, w, 2 C)."""
        sizes = [self.attn.embed_dim, 2 * self.attn.embed_dim]
        weights, biases = self.attn.in_proj_weight.split(sizes), self.attn.in_proj_bias.split(sizes)
        query, key_value = pointwise(x, weights[0], biases[0]), pointwise(source, weights[1], biases[1])
        return query.permute(0, 2, 3, 1), key_value.permute(0, 2, 3, 1)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """softmax(Q K' / sqrt(D) + mask) V for each head: (B, N, C), (B, M, C), (B, M, C) -> (B, N, C)."""
    query, key, value = (x.reshape(*x.shape[:2], heads, -1).transpose(1, 2) for x in (query, key, value))
    return scaled_dot_product(query, key, value, mask).transpose(1, 2).flatten(2)


def attend_in_windows(query: Tensor, key_value: Tensor, heads: int, side: int, reduction: int) -> Tensor:
    """``attend`` within squares of ``side`` queries, on (B, H, W, C) tensors.

    Not in the paper. Its cost is linear in the pixels, where that of ``attend`` is quadratic.
    """
    _, height, width, _ = query.shape
    grid, key_side = ((height + side - 1) // side, (width + side - 1) // side), side // reduction
    key, value = split_windows(key_value, key_side, *grid).chunk(2, dim=-1)
    mask = padding_mask(key_value, key_side, *grid)
    mixed = attend(split_windows(query, side, *grid), key, value, heads, mask)
    return join_windows(mixed, side, *grid)[:, :height, :width]
