"""Validating and testing in true float32, so that a score does not depend on the hardware."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.runner import TestLoop, ValLoop
from mmseg.registry import LOOPS


@contextmanager
def without_tf32() -> Iterator[None]:
    """By default, cuDNN rounds the inputs of a float32 convolution to ten bits of precision."""
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    # torch 2.9 replaced the switches, and refuses a mix of old and new.
    if hasattr(cudnn, "conv"):
        owners, switch, on, off = (cudnn.conv, matmul), "fp32_precision", "tf32", "ieee"
    else:
        owners, switch, on, off = (cudnn, matmul), "allow_tf32", True, False  # type: ignore[assignment]
    using_tf32 = [owner for owner in owners if getattr(owner, switch) == on]
    try:
        for owner in using_tf32:
            setattr(owner, switch, off)
        yield
    finally:
        for owner in using_tf32:
            setattr(owner, switch, on)


@LOOPS.register_module()
class Float32ValLoop(ValLoop):
    def run(self) -> dict:
        with without_tf32():
            return super().run()


@LOOPS.register_module()
class Float32TestLoop(TestLoop):
    def run(self) -> dict:
        with without_tf32():
            return super().run()
