"""Building the optimiser so that its step is cheap."""

import torch
from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmengine.utils import digit_version
from mmseg.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from torch import nn


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class GroupedOptimWrapperConstructor(DefaultOptimWrapperConstructor):
    """mmengine makes a group of each parameter. This joins equal groups, and fuses AdamW where torch can."""

    def __call__(self, model: nn.Module) -> OptimWrapper:
        singles: list[dict] = []
        self.add_params(singles, getattr(model, "module", model))
        groups: dict[tuple, dict] = {}
        for single in singles:
            parameters = single.pop("params")
            groups.setdefault(tuple(single.items()), {**single, "params": []})["params"] += parameters

        settings = {**self.optimizer_cfg, "params": list(groups.values())}
        can_fuse = next(model.parameters()).is_cuda or digit_version(torch.__version__) >= digit_version(
            "2.4.0"
        )
        if settings["type"] == "AdamW" and can_fuse:
            settings.setdefault("fused", True)
        wrapper = {"type": "OptimWrapper", **self.optim_wrapper_cfg}
        return OPTIM_WRAPPERS.build(wrapper, default_args={"optimizer": OPTIMIZERS.build(settings)})
