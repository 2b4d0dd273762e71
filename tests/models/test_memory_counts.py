"""The counter behind tools/memory.py, against sizes worked out on paper."""

import runpy
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/benchmarks/meta_device.py"))
GIB = 2**30


@pytest.mark.parametrize("requires_grad, alive", [(False, 2), (True, 5)])
def test_it_counts_what_is_alive_at_once(requires_grad, alive):
    x = start = torch.empty(GIB // 4, device="meta", requires_grad=requires_grad)
    with TOOL["LiveBytes"]([start]) as live:
        for _ in range(5):
            x = x.view(2, -1).sin()  # the backward pass needs each input, and a view costs nothing
    assert live.peak == alive * GIB


def test_attention_holds_no_scores_and_bfloat16_takes_half():
    tokens = torch.empty(1, 1, GIB // 256, 64, device="meta", requires_grad=True)
    peaks = []
    for precision, dtype in (("fp32", torch.float32), ("bf16", torch.bfloat16)):
        given = tokens.to(dtype)
        with TOOL["like_cuda"](precision), TOOL["LiveBytes"]([given]) as live:
            F.scaled_dot_product_attention(given, given, given, None)
        peaks.append(live.peak)
    assert peaks == [GIB, GIB // 2]
