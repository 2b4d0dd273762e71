"""Telling a run that has diverged from one that overflowed float16 once."""

import math

from mmengine.runner import Runner
from torch import Tensor

from eaformer.errors import InputError

# Each overflow halves the loss scale, which starts at 2**16. After this many, scaling is not the cure.
_MOST_OVERFLOWS_IN_A_ROW = 20


def _diverged(what: str, iteration: int) -> InputError:
    return InputError(
        f"The {what} stopped being finite at iteration {iteration}. The checkpoints are intact. "
        "Check the data with `eaformer check`, or lower the learning rate."
    )


def check_weights(runner: Runner, iteration: int) -> None:
    if not all(tensor.isfinite().all() for tensor in runner.model.state_dict().values()):
        raise _diverged("weights", iteration)


class LossWatch:
    """Stops a run whose loss is not finite, unless a loss scaler, as of ``--amp``, skips that step.

    The scaler protects only the parameters. Batch norms have by then taken the overflow into their running
    statistics, so these are put back.
    """

    def __init__(self, runner: Runner) -> None:
        scaler = getattr(runner.optim_wrapper, "loss_scaler", None)
        self._skips_overflows = scaler is not None and scaler.is_enabled()
        self._statistics: list[Tensor] = [
            buffer
            for name, buffer in runner.model.named_buffers()
            if self._skips_overflows and name.endswith(("running_mean", "running_var"))
        ]
        self._last_good = [buffer.clone() for buffer in self._statistics]
        self._overflows = 0

    def check(self, loss: float, iteration: int) -> None:
        if math.isfinite(loss):
            self._overflows = 0
            targets, sources = self._last_good, self._statistics
        else:
            self._overflows += 1
            if not self._skips_overflows or self._overflows >= _MOST_OVERFLOWS_IN_A_ROW:
                raise _diverged("loss", iteration - self._overflows + 1)
            targets, sources = self._statistics, self._last_good
        for target, source in zip(targets, sources, strict=True):
            target.copy_(source)
