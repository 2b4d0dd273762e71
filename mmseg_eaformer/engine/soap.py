"""SOAP (Vyas and others, arXiv 2409.11321): AdamW along the principal axes of each layer's gradients."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from mmseg.registry import OPTIMIZERS
from torch import Tensor

from ..models.precision import precision_context

_LEAST_WIDTH = 16  # narrower weights get plain AdamW
_WHOLE_KERNEL = 600  # inputs; in a larger kernel, the taps share one basis
_EARLY_REFRESHES = (4, 10, 20)  # steps; the first axes rest on very few gradients
_SCATTER_INTERVAL = 2  # steps between updates of the gradients' scatter, which is the costly part
_SCATTER_RATE = 0.02  # of its moving average, which so spans about a hundred steps
_RIDGE = 1e-7  # without it, dead channels would stall the solver


def _rotated(matrix: Tensor, left: Tensor, right: Tensor) -> Tensor:
    with precision_context("auto", matrix.device):
        return ((left @ matrix).view(-1, len(right)) @ right).view_as(matrix).float()


def _principal_axes(scatter: Tensor) -> Tensor:
    ridge = _RIDGE * torch.eye(len(scatter), device=scatter.device)
    return torch.linalg.eigh(scatter / scatter.trace().clamp(min=1e-30) + ridge)[1]


@OPTIMIZERS.register_module()
class Soap(torch.optim.Optimizer):
    """A step costs more than AdamW's, and gains more. The axes are found anew every ``refresh`` steps."""

    def __init__(
        self,
        params: Iterable,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.95, 0.99),
        weight_decay: float = 0.0,
        refresh: int = 40,
    ) -> None:
        super().__init__(params, dict(lr=lr, betas=betas, weight_decay=weight_decay, refresh=refresh))

    @torch.no_grad()
    def step(self, closure: Callable | None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    direction = self._direction(weight.grad, self.state[weight], group)
                    weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=group["lr"])

    def _direction(self, gradient: Tensor, state: dict[str, Any], group: dict) -> Tensor:
        if gradient.ndim < 2 or min(len(gradient), gradient[0].numel()) < _LEAST_WIDTH:
            return self._adam(gradient, state, group)
        channels_last = gradient.movedim(1, -1)
        matrix = channels_last.reshape(len(gradient), -1)
        self._follow_axes(matrix, gradient.shape[1], state, group["refresh"])
        left, right = state["left"], state["right"]
        direction = _rotated(self._adam(_rotated(matrix, left.T, right), state, group), left, right.T)
        return direction.view(channels_last.shape).movedim(-1, 1)

    @staticmethod
    def _follow_axes(matrix: Tensor, channels: int, state: dict[str, Any], refresh: int) -> None:
        steps = int(state.get("step", 0))
        if steps % _SCATTER_INTERVAL == 0:
            columns = matrix if matrix.shape[1] <= _WHOLE_KERNEL else matrix.view(-1, channels)
            with precision_context("auto", matrix.device):
                scatters = dict(outputs=matrix @ matrix.T, inputs=columns.T @ columns)
            for name, scatter in scatters.items():
                scatter = scatter.float()
                state[name] = state[name].lerp_(scatter, _SCATTER_RATE) if steps else _SCATTER_RATE * scatter
        if steps % refresh == 0 or steps in _EARLY_REFRESHES:
            left, right = _principal_axes(state["outputs"]), _principal_axes(state["inputs"])
            if steps:  # the axes are sorted, so the variances stay near enough to their places
                state["mean"] = _rotated(state["mean"], left.T @ state["left"], state["right"].T @ right)
            state.update(left=left, right=right)

    @staticmethod
    def _adam(gradient: Tensor, state: dict[str, Any], group: dict) -> Tensor:
        if "step" not in state:
            state.update(step=0, mean=torch.zeros_like(gradient), variance=torch.zeros_like(gradient))
        state["step"] = steps = int(state["step"]) + 1
        first, second = group["betas"]
        state["mean"].lerp_(gradient, 1 - first)
        state["variance"].mul_(second).addcmul_(gradient, gradient, value=1 - second)
        correction = (1 - second**steps) ** 0.5 / (1 - first**steps)
        return state["variance"].add(1e-20).rsqrt_().mul_(state["mean"]).mul_(correction)
