"""What `mim test` does under the shipped configs."""

import uuid

import numpy as np
import pytest
import torch
from mmcv.transforms import Compose
from mmengine import Config
from mmengine.runner import Runner

from mmseg_eaformer import InputError, config_path


@pytest.fixture(scope="module")
def config():
    return Config.fromfile(config_path("eaformer_textseg"))


@pytest.fixture
def runner_for(config, make_batch, photo, tmp_path):
    def build(model, weights):
        torch.save(dict(state_dict=weights.state_dict()), tmp_path / "weights.pth")
        loader = torch.utils.data.DataLoader([photo[:64, :96]], collate_fn=lambda images: make_batch(*images))
        loops = {
            key: value
            for loop in ("val", "test")
            for key, value in [
                (f"{loop}_dataloader", loader),
                (f"{loop}_cfg", config[f"{loop}_cfg"]),
                (f"{loop}_evaluator", config[f"{loop}_evaluator"]),
            ]
        }
        return Runner(
            model,
            str(tmp_path),
            train_dataloader=loader,
            train_cfg=dict(by_epoch=False, max_iters=1),
            optim_wrapper=dict(optimizer=dict(type="SGD", lr=0.1)),
            load_from=str(tmp_path / "weights.pth"),
            default_hooks=config.default_hooks,
            log_processor=config.log_processor,
            visualizer=config.visualizer,
            default_scope="mmseg",
            log_level="ERROR",
            experiment_name=uuid.uuid4().hex,
            **loops,
        )

    return build


@pytest.mark.parametrize(
    "model, weights, message",
    [
        ({}, dict(decode_head=dict(channels=8)), r"conv_seg.weight has the shape \(2, 8, 1, 1\) in the file"),
        ({}, dict(backbone=dict(fusion_stage=None)), "the file lacks backbone.fusion"),
        (dict(neck=None, backbone=dict(fusion_stage=None)), {}, "the model lacks backbone.fusion"),
    ],
)
def test_weights_that_do_not_fit_stop_a_test_and_are_named(build_model, runner_for, model, weights, message):
    with pytest.raises(InputError, match=message):
        runner_for(build_model(**model), build_model(**weights)).test()


def test_weights_that_fit_in_part_may_start_a_training(build_model, runner_for):
    runner = runner_for(build_model(), build_model("segformer_textseg"))
    runner.train()
    assert "fgIoU" in runner.test()


def tf32_switches():
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    if hasattr(cudnn, "conv"):
        return [owner.fp32_precision == "tf32" for owner in (cudnn.conv, matmul)]
    return [cudnn.allow_tf32, matmul.allow_tf32]


@pytest.mark.parametrize("loop", ["val", "test"])
def test_tf32_is_off_while_scoring_and_as_it_was_even_after_an_error(build_model, runner_for, loop):
    def fail(*_):
        during.extend(tf32_switches())
        raise MemoryError

    model, during = build_model(), []
    model.backbone.register_forward_hook(fail)
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        with pytest.raises(MemoryError):
            getattr(runner_for(model, model), loop)()
        assert (during, tf32_switches()) == ([False, False], [True, True])
        assert torch.backends.cudnn.allow_tf32 and torch.backends.cuda.matmul.allow_tf32
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def test_tta_takes_texrnets_sizes(config):
    resizes = config.tta_pipeline[1].transforms[0]
    shapes = [
        Compose([step])(dict(img=np.zeros((100, 400, 3), np.uint8)))["img"].shape[:2] for step in resizes
    ]
    # Half and twice the side, rounded down to a multiple of 32, plus one.
    assert shapes == [(193 + 64 * step, 769 + 256 * step) for step in range(8)]
