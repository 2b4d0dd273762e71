import copy

import pytest
import torch
from mmengine import Config
from mmengine.optim import OptimWrapper, build_optim_wrapper
from torch import nn

from mmseg_eaformer import config_path
from mmseg_eaformer.engine import WarmupThenDecay

RECIPES = {"eaformer_textseg": "eaformer_b0_textseg", "eaformer_folder": "eaformer_folder"}


def recipe(name="eaformer_textseg"):
    return Config.fromfile(config_path(name)).optim_wrapper


def stock_wrapper(model, config):
    return build_optim_wrapper(model, {key: value for key, value in config.items() if key != "constructor"})


def options(wrapper, name):
    return {weight: group[name] for group in wrapper.optimizer.param_groups for weight in group["params"]}


def test_rates_are_mmengines_and_no_norm_decays(build_model):
    model = build_model()
    ours = build_optim_wrapper(model, recipe())
    assert len(ours.optimizer.param_groups) == 4
    assert options(ours, "lr") == options(stock_wrapper(model, recipe()), "lr")
    assert options(ours, "lr")[model.backbone.layers[0][0].projection.weight] == pytest.approx(6e-5)
    assert options(ours, "lr")[model.backbone.fusion.edge_embedding.norm.weight] == pytest.approx(6e-4)
    assert options(ours, "weight_decay") == {
        weight: 0 if "Norm" in type(module).__name__ else 0.01
        for module in model.modules()
        for weight in module.parameters(recurse=False)
    }


@pytest.mark.parametrize(
    "key, expected",
    [(dict(lr_mult=2), [1, 0.5, 0, 0]), (dict(decay_mult=1), [1] * 4), (dict(weight_decay=3), [3] * 4)],
)
def test_only_a_keys_own_decay_overrules_that_of_norms_and_biases(key, expected):
    model = nn.ModuleDict(dict(new=nn.Sequential(nn.Linear(2, 2), nn.LayerNorm(2))))
    config = dict(
        constructor="GroupedOptimWrapperConstructor",
        optimizer=dict(type="AdamW", lr=1, weight_decay=1),
        paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0.5, custom_keys=dict(new=key)),
    )
    decays = options(build_optim_wrapper(model, config), "weight_decay")
    assert [decays[weight] for weight in model.parameters()] == expected


def wrapper_of_version_0_1(model, config):
    """It joined those of mmengine's groups that had equal options."""
    groups = {}
    for single in stock_wrapper(model, config).optimizer.param_groups:
        settings = {name: single[name] for name in ("lr", "weight_decay")}
        groups.setdefault(str(settings), {**settings, "params": []})["params"] += single["params"]
    return OptimWrapper(torch.optim.AdamW(list(groups.values()), lr=config.optimizer.lr))


def take_steps(model, wrapper, scheduler, seeds):
    for seed in seeds:
        torch.manual_seed(seed)
        for weight in model.parameters():
            weight.grad = torch.empty_like(weight).copy_(torch.randn(weight.shape))
        wrapper.optimizer.step()
        scheduler.step()


@pytest.mark.filterwarnings("ignore:Detected call of `scheduler.step")
@pytest.mark.parametrize("first_wrapper", [wrapper_of_version_0_1, build_optim_wrapper])
@pytest.mark.parametrize("name", RECIPES)
def test_a_resumed_run_goes_on_as_if_it_had_never_stopped(build_model, name, first_wrapper):
    def start(model, make_wrapper):
        wrapper = make_wrapper(model, recipe(name))
        return model, wrapper, WarmupThenDecay(wrapper, warmup_iters=2, end=6, by_epoch=False)

    straight = start(build_model(RECIPES[name]), first_wrapper)
    take_steps(*straight, seeds=[0, 1])
    resumed = start(build_model(RECIPES[name]), build_optim_wrapper)
    for part, saved in zip(resumed, straight, strict=True):
        part.load_state_dict(copy.deepcopy(saved.state_dict()))
    for run in (straight, resumed):
        take_steps(*run, seeds=[2, 3])
    torch.testing.assert_close(resumed[0].state_dict(), straight[0].state_dict(), atol=1e-6, rtol=0)
    assert resumed[1].get_lr() == straight[1].get_lr()


def test_a_checkpoint_does_not_bring_the_kernels_of_another_machine(build_model):
    wrapper = build_optim_wrapper(build_model(), recipe())
    fused, saved = set(options(wrapper, "fused").values()), wrapper.state_dict()
    for group in saved["param_groups"]:
        group["fused"] = not group["fused"]
    wrapper.load_state_dict(saved)
    assert set(options(wrapper, "fused").values()) == fused


def test_on_cuda_every_torch_fuses_adamw(build_model, monkeypatch):
    asked = {}

    def build(settings):
        asked.update(settings)
        return torch.optim.AdamW(settings["params"])

    model = build_model()
    monkeypatch.setattr(torch.Tensor, "is_cuda", property(lambda tensor: True), raising=False)
    monkeypatch.setattr("mmseg_eaformer.engine.optimizer._FUSES_ON_A_CPU", False)
    monkeypatch.setattr("mmseg_eaformer.engine.optimizer.OPTIMIZERS.build", build)
    build_optim_wrapper(model, recipe())
    assert asked["fused"]
