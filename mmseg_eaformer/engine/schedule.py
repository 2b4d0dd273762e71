"""The learning rate over a run of any length."""

from typing import Any

from mmengine.optim import OptimWrapper
from mmengine.optim.scheduler import LinearLR
from mmseg.registry import PARAM_SCHEDULERS


@PARAM_SCHEDULERS.register_module()
class WarmupThenDecay(LinearLR):
    """A straight rise, then a straight fall to zero at the last iteration, where the runner puts ``end``.

    The rate depends on the iteration alone, so a finished run can be resumed with a larger ``max_iters``.
    mmengine's schedulers work from the previous rate, and would stay at zero.
    """

    def __init__(self, optimizer: OptimWrapper, warmup_iters: int, **options: Any) -> None:
        self.warmup_iters = warmup_iters
        super().__init__(optimizer, **options)

    def load_state_dict(self, state_dict: dict) -> None:
        super().load_state_dict({**state_dict, "end": self.end})

    def _get_value(self) -> list[float]:
        rise = (self._global_step + 1) / max(self.warmup_iters, 1)
        fall = (self.end - self._global_step) / max(self.end - self.warmup_iters, 1)
        return [rate * min(rise, fall, 1) for rate in self.base_values]
