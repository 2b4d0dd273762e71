"""Counting the memory of a pass on torch's meta device, whose tensors have shapes and no values."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode  # the only place that torch offers it from

_SLACK = 16 << 20  # bytes by which the peak may be missed; looking for freed tensors is slow


class LiveBytes(TorchDispatchMode):
    """``peak`` is the most bytes that were alive at once, in tensors other than those ``given``."""

    def __init__(self, given: Iterable[Any] = ()) -> None:
        super().__init__()
        self._sizes = {StorageWeakRef(tensor.untyped_storage()): 0 for tensor in given}
        self._total = self.peak = 0

    def __torch_dispatch__(self, function: Any, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        results = function(*args, **(kwargs or {}))
        for result in results if isinstance(results, tuple | list) else [results]:
            if isinstance(result, Tensor) and result.is_meta:
                self._note(result.untyped_storage())
        if self._total > self.peak + _SLACK:
            self._sizes = {storage: size for storage, size in self._sizes.items() if not storage.expired()}
            self._total = sum(self._sizes.values())
            self.peak = max(self.peak, self._total)
        return results

    def _note(self, storage: torch.UntypedStorage) -> None:
        if (reference := StorageWeakRef(storage)) not in self._sizes:
            self._sizes[reference] = storage.nbytes()
            self._total += storage.nbytes()


class _FusedAttention(torch.autograd.Function):
    """Like CUDA's kernels, it keeps its inputs and its result, and never holds all the scores."""

    @staticmethod
    def forward(context: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        mixed = torch.empty_like(query)
        context.save_for_backward(query, key, value, mixed)
        return mixed

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple:
        return *map(torch.empty_like, context.saved_tensors[:3]), None


def _cast_and_call(dtype: torch.dtype, function: Callable, *args: Any, **options: Any) -> Tensor:
    return function(*(x.to(dtype) if isinstance(x, Tensor) else x for x in args), **options)


@contextmanager
def like_cuda(precision: str) -> Iterator[None]:
    """The meta device has neither fused attention nor autocast. This gives it those parts that we use."""
    with ExitStack() as patches:
        patches.enter_context(patch.object(F, "scaled_dot_product_attention", _FusedAttention.apply))
        if precision == "bf16":
            patches.enter_context(patch("mmseg_eaformer.models.precision.uses_bf16", return_value=False))
            types = dict.fromkeys(("conv2d", "linear", "scaled_dot_product_attention"), torch.bfloat16)
            types |= dict.fromkeys(("layer_norm", "interpolate"), torch.float32)
            for name, dtype in types.items():
                patches.enter_context(patch.object(F, name, partial(_cast_and_call, dtype, getattr(F, name))))
        yield
