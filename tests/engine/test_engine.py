import multiprocessing
import resource
import signal
from itertools import islice

import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.model import BaseModel
from mmengine.optim import build_optim_wrapper
from mmengine.runner import Runner
from torch.utils.data import ConcatDataset

from mmseg_eaformer import InputError, config_path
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

    def __init__(self, fifth_loss=None):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.register_buffer("ballast", torch.zeros(100_000))
        self.steps, self.fifth_loss = 0, fifth_loss

    def forward(self, inputs, mode):
        self.steps += 1
        return dict(
            loss=self.fifth_loss(self.weight) if self.fifth_loss and self.steps == 5 else self.weight * 1
        )


def train(folder, iterations, resume=False, fifth_loss=None):
    dataset, model = Recorded(), Slope(fifth_loss)
    Runner(
        model,
        str(folder),
        train_dataloader=dict(dataset=dataset, batch_size=2, sampler=dict(type="MixingSampler")),
        train_cfg=dict(type="SeekingTrainLoop", max_iters=iterations),
        optim_wrapper=dict(optimizer=dict(type="SGD", lr=1.0)),
        param_scheduler=[dict(type="WarmupThenDecay", warmup_iters=2, by_epoch=False)],
        default_hooks=dict(checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2)),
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


def saved(folder):
    return sorted(path.name for path in folder.glob("*.pth")), (folder / "last_checkpoint").read_text()[-10:]


@pytest.mark.parametrize(
    "fifth_loss, cause",
    [(lambda weight: weight * torch.nan, "loss"), (lambda weight: (weight * 0).abs().sqrt(), "weights")],
)
def test_a_run_that_diverges_stops_and_keeps_its_good_checkpoints(tmp_path, fifth_loss, cause):
    with pytest.raises(InputError, match=f"The {cause} stopped being finite at iteration 5"):
        train(tmp_path, 8, fifth_loss=fifth_loss)
    assert saved(tmp_path) == (["iter_3.pth", "iter_4.pth"], "iter_4.pth")


@pytest.mark.parametrize("fault", ["killed", "disk full"])
def test_a_fault_in_the_middle_of_writing_loses_nothing(tmp_path, fault):
    def limit_file_size(weight):
        """The system now kills the process, or refuses the write, halfway through the next checkpoint."""
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "killed" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        return weight * 1

    def doomed_run():
        torch.set_num_threads(1)  # OpenMP's threads do not survive the fork
        with pytest.raises(OSError, match=r"Earlier checkpoints are intact.*iter_5\.pth"):
            train(tmp_path / "faulty", 8, fifth_loss=limit_file_size)

    process = multiprocessing.get_context("fork").Process(target=doomed_run)
    process.start()
    process.join(60)
    assert process.exitcode == (-signal.SIGXFSZ if fault == "killed" else 0)
    assert saved(tmp_path / "faulty") == (["iter_3.pth", "iter_4.pth"], "iter_4.pth")
    loaded, travelled = train(tmp_path / "faulty", 8, resume=True)
    straight, expected = train(tmp_path / "straight", 8)
    assert (loaded, travelled) == (straight[8:], pytest.approx(expected))
    assert not (tmp_path / "faulty/.unfinished").exists()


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
