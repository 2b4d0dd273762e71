"""Imported by a config, this makes the model take a GPU's branches, and checks each step as CUDA would."""

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook


def check_for_a_fused_step(optimizer, args, kwargs):
    for group in optimizer.param_groups:
        for weight in group["params"]:
            moments = [value for name, value in optimizer.state.get(weight, {}).items() if name != "step"]
            for tensor in (weight.grad, *moments):
                assert (tensor.stride(), tensor.dtype) == (weight.stride(), weight.dtype)
    print("Strides and types are as CUDA demands")


torch.Tensor.is_cpu = property(lambda tensor: False)
register_optimizer_step_pre_hook(check_for_a_fused_step)
