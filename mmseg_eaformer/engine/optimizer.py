"""Building the optimiser: few parameter groups, and a fused step that every supported torch accepts."""

import copy
from collections.abc import Iterable
from functools import partial

import torch
from mmengine.logging import MMLogger, print_log
from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmengine.utils import digit_version
from mmseg.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from torch import Tensor, nn
from torch.optim import Optimizer

_FUSES_ON_A_CPU = digit_version(torch.__version__) >= digit_version("2.4.0")
_KERNEL_OPTIONS = "fused", "foreach"  # these suit a machine, and say nothing about a run


def _joined(singles: Iterable[dict]) -> list[dict]:
    """One group for each set of options, in the order of their first parameters."""
    groups: dict[str, dict] = {}
    for single in singles:
        options = {name: value for name, value in single.items() if name != "params"}
        groups.setdefault(repr(options), {**options, "params": []})["params"] += single["params"]
    return list(groups.values())


def _with_strides(strides: tuple[int, ...], gradient: Tensor) -> Tensor:
    """A view where only axes of length one differ, since their strides lead nowhere. Otherwise a copy."""
    axes = zip(gradient.shape, gradient.stride(), strides, strict=True)
    if all(length == 1 or actual == wanted for length, actual, wanted in axes):
        return gradient.as_strided(gradient.shape, strides)
    return gradient.new_empty_strided(gradient.shape, strides).copy_(gradient)


def _match_gradient_strides(model: nn.Module) -> None:
    """Give each gradient its weight's strides, which torch itself does only along axes longer than one.

    Depthwise and 1x1 weights have shorter axes. There a difference makes DDP warn, and up to torch 2.4
    it stops a fused optimiser on CUDA.
    """
    for weight in model.parameters():
        if weight.requires_grad and weight.ndim > 1 and 1 in weight.shape:
            weight.register_hook(partial(_with_strides, weight.stride()))


def _prepare_to_resume(mmengines_groups: list[dict], optimizer: Optimizer, saved: dict) -> dict:
    """Take the groups that the run began with, and keep the kernels that were chosen for this machine.

    A checkpoint knows parameters only by their places in the groups. Those of version 0.1 were grouped
    by mmengine's rule for weight decay.
    """

    def sizes(groups: list[dict]) -> list[int]:
        return [len(group["params"]) for group in groups]

    if sizes(optimizer.param_groups) != sizes(saved["param_groups"]) == sizes(mmengines_groups):
        optimizer.param_groups = mmengines_groups
    kernels = {name: optimizer.defaults[name] for name in _KERNEL_OPTIONS if name in optimizer.defaults}
    return {**saved, "param_groups": [group | kernels for group in saved["param_groups"]]}


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class GroupedOptimWrapperConstructor(DefaultOptimWrapperConstructor):
    """mmengine's constructor, with three differences.

    - ``norm_decay_mult`` and its kin also hold under a custom key, unless that key sets a decay itself.
    - Parameters with equal options share a group. mmengine makes one for each, which slows the step.
    - AdamW is fused where torch can.
    """

    def __call__(self, model: nn.Module) -> OptimWrapper:
        model = getattr(model, "module", model)
        singles = self._singles(model, self.paramwise_cfg)
        by_kind = self._singles(model, {**self.paramwise_cfg, "custom_keys": {}})
        groups = _joined(map(self._with_decay_of_its_kind, singles, by_kind))
        for group in groups:
            print_log(f"Parameter group: {group | {'params': len(group['params'])}}", "current")

        settings = {**self.optimizer_cfg, "params": groups}
        can_fuse = next(model.parameters()).is_cuda or _FUSES_ON_A_CPU
        if settings["type"] == "AdamW" and can_fuse and not settings.get("foreach"):
            settings.setdefault("fused", True)
        optimizer = OPTIMIZERS.build(settings)
        optimizer.register_load_state_dict_pre_hook(partial(_prepare_to_resume, _joined(singles)))
        _match_gradient_strides(model)
        wrapper = {"type": "OptimWrapper", **self.optim_wrapper_cfg}
        return OPTIM_WRAPPERS.build(wrapper, default_args={"optimizer": optimizer})

    def _singles(self, model: nn.Module, paramwise_cfg: dict) -> list[dict]:
        """mmengine's group for each parameter, without its log of options that are not yet final."""
        constructor, logger = copy.copy(self), MMLogger.get_current_instance()
        constructor.paramwise_cfg = paramwise_cfg
        singles: list[dict] = []
        was_disabled, logger.disabled = logger.disabled, True
        try:
            constructor.add_params(singles, model)
        finally:
            logger.disabled = was_disabled
        return singles

    def _with_decay_of_its_kind(self, single: dict, by_kind: dict) -> dict:
        has_own_decay = "decay_mult" in single or single.get("weight_decay") != self.base_wd
        if has_own_decay or "weight_decay" not in by_kind:
            return single
        return {**single, "weight_decay": by_kind["weight_decay"]}
