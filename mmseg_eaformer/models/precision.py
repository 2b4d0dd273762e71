"""Choosing the fastest safe precision for the hardware at hand."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch

PRECISIONS = ("auto", "bf16", "fp32")
_AMPERE = 8  # the first CUDA capability with bfloat16


@cache
def has_fast_bf16(device: torch.device) -> bool:
    """Where the instructions are missing, bfloat16 is emulated and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= _AMPERE
    if device.type != "cpu":
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    # Earlier releases have only a private probe. Those without it also lack some bfloat16 kernels.
    return getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


def uses_bf16(precision: str, device: torch.device) -> bool:
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}")
    return precision == "bf16" or (precision == "auto" and has_fast_bf16(device))


def precision_context(precision: str, device: torch.device) -> AbstractContextManager:
    """bfloat16 has float32's range, so it needs no loss scaling. An outer autocast, as of ``--amp``, wins."""
    if not uses_bf16(precision, device) or torch.is_autocast_enabled():
        return nullcontext()
    # Each weight is used once a pass: a cache would only hold a second copy of the model.
    return torch.autocast(device.type, torch.bfloat16, cache_enabled=False)
