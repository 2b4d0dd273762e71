from itertools import islice

import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.model import BaseModel
from mmengine.optim import build_optim_wrapper
from mmengine.runner import Runner
from torch.utils.data import ConcatDataset

from mmseg_eaformer import config_path
from mmseg_eaformer.engine import MixingSampler


def first(sampler, count):
    return list(islice(sampler, count))


def test_each_pass_holds_every_sample_once_in_a_new_order():
    passes = np.reshape(first(MixingSampler(range(20), seed=1), 60), (3, 20))
    assert (np.sort(passes) == np.arange(20)).all()
    assert len(np.unique(passes, axis=0)) == 3


def test_shares_hold_whatever_the_sizes():
    drawn = np.array(first(MixingSampler(ConcatDataset([range(1000), range(3)]), [1, 3], seed=1), 4000))
    assert (drawn >= 1000).mean() == pytest.approx(0.75, abs=0.03)
    assert drawn.max() == 1002


def test_processes_divide_one_order_between_them():
    whole = first(MixingSampler(range(50), seed=1), 40)
    second = MixingSampler(range(50), seed=1)
    second.rank, second.processes, second.start = 1, 2, 5
    assert first(second, 15) == whole[11::2]


class Recorded(torch.utils.data.Dataset):
    def __init__(self):
        self.loaded = []

    def __len__(self):
        return 30

    def __getitem__(self, index):
        self.loaded.append(index)
        return dict(inputs=index)


class Slope(BaseModel):
    """Under SGD its weight falls by the learning rate at each step."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def forward(self, inputs, mode):
        return dict(loss=self.weight * 1)


def train(folder, iterations, resume=False):
    dataset, model = Recorded(), Slope()
    Runner(
        model,
        str(folder),
        train_dataloader=dict(dataset=dataset, batch_size=2, sampler=dict(type="MixingSampler")),
        train_cfg=dict(type="SeekingTrainLoop", max_iters=iterations),
        optim_wrapper=dict(optimizer=dict(type="SGD", lr=1.0)),
        param_scheduler=[dict(type="WarmupThenDecay", warmup_iters=2, by_epoch=False)],
        default_hooks=dict(checkpoint=dict(type="CheckpointHook", by_epoch=False, interval=100)),
        randomness=dict(seed=0),
        default_scope="mmseg",
        resume=resume,
        log_level="ERROR",
    ).train()
    return dataset.loaded, -model.weight.item()


def test_resuming_loads_only_new_batches_and_can_lengthen_a_run(tmp_path):
    straight, travelled = train(tmp_path / "straight", 10)
    assert travelled == pytest.approx(0.5 + 1 + sum(range(1, 9)) / 8)
    before, _ = train(tmp_path / "resumed", 6)
    after, travelled = train(tmp_path / "resumed", 10, resume=True)
    assert before + after == straight
    # The first step after a finished run still has that run's last rate.
    assert travelled == pytest.approx(0.5 + 1 + (4 + 3 + 2 + 1) / 4 + 1 / 4 + (3 + 2 + 1) / 8)


def test_grouping_changes_no_parameters_rate_or_decay(build_model):
    model, config = build_model(), Config.fromfile(config_path("eaformer_textseg")).optim_wrapper
    grouped = build_optim_wrapper(model, config).optimizer
    del config["constructor"]
    ours, stock = (
        {p: (group["lr"], group["weight_decay"]) for group in optimiser.param_groups for p in group["params"]}
        for optimiser in (grouped, build_optim_wrapper(model, config).optimizer)
    )
    assert ours == stock
    assert len(grouped.param_groups) <= 4
    assert ours[model.backbone.layers[0][0].projection.weight][0] == pytest.approx(6e-5)
    assert ours[model.backbone.fusion.edge_embedding.projection.weight][0] == pytest.approx(6e-4)
