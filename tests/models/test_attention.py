import pytest
import torch

from mmseg_eaformer.models.attention import SymmetricCrossAttention, attend, attend_in_windows


def formula(query, key, value, heads):
    """softmax(Q K' / sqrt(d)) V, a head at a time, on (batch, tokens, channels)."""
    parts = zip(*(x.chunk(heads, dim=-1) for x in (query, key, value)), strict=True)
    return torch.cat([(q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v for q, k, v in parts], dim=-1)


def plain_attention(layer, x, source):
    reduced = layer.sr(source).flatten(2).mT
    reduced = torch.nn.functional.layer_norm(reduced, (16,), layer.norm.weight, layer.norm.bias, 1e-6)
    weights, biases = layer.attn.in_proj_weight.chunk(3), layer.attn.in_proj_bias.chunk(3)
    tokens = x.flatten(2).mT, reduced, reduced
    projected = [t @ w.T + b for t, w, b in zip(tokens, weights, biases, strict=True)]
    return layer.attn.out_proj(formula(*projected, heads=2)).mT.reshape(x.shape)


@pytest.mark.parametrize("queries", ["both", "edges", "features"])
def test_cross_attention_is_the_papers_formula(queries):
    fusion = SymmetricCrossAttention(16, heads=2, reduction=4, stride=4, queries=queries, window=None)
    for parameter in fusion.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    features, text_edges = torch.randn(2, 16, 12, 20), torch.rand(2, 1, 48, 80)
    edges = fusion.edge_embedding(text_edges)
    expected = features
    if queries != "features":
        expected = expected + plain_attention(fusion.edges_query, edges, features)
    if queries != "edges":
        expected = expected + plain_attention(fusion.features_query, features, edges)
    torch.testing.assert_close(fusion(features, text_edges), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("dtype, tolerance", [(torch.float32, 1e-4), (torch.bfloat16, 0.06)])
@pytest.mark.parametrize("queries, keys", [(10, 7), (8000, 300)])
def test_every_path_gives_the_formula_and_its_gradient(queries, keys, dtype, tolerance):
    exact = [torch.randn(2, tokens, 16, requires_grad=True) for tokens in (queries, keys, keys)]
    ours = [x.detach().to(dtype).requires_grad_() for x in exact]
    expected, pull = formula(*exact, heads=2), torch.randn(2, queries, 16)
    with torch.no_grad():
        torch.testing.assert_close(attend(*ours, 2).float(), expected, atol=tolerance, rtol=0)
    expected.backward(pull)
    attend(*ours, 2).float().backward(pull)
    for mine, reference in zip(ours, exact, strict=True):
        assert (mine.grad - reference.grad).norm() < tolerance * reference.grad.norm()


def test_each_window_attends_to_its_own_keys_and_not_to_padding():
    query, key_value = torch.randn(2, 12, 20, 8), torch.randn(2, 6, 10, 16)
    mixed = attend_in_windows(query, key_value, heads=2, side=8, reduction=2)
    for top in (0, 8):
        for left in (0, 8, 16):
            own = query[:, top : top + 8, left : left + 8]
            keys = key_value[:, top // 2 : top // 2 + 4, left // 2 : left // 2 + 4].flatten(1, 2)
            expected = formula(own.flatten(1, 2), *keys.chunk(2, dim=-1), heads=2).reshape(own.shape)
            torch.testing.assert_close(mixed[:, top : top + 8, left : left + 8], expected)
