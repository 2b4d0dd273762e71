"""Saving, resuming and stopping, with a model of one weight."""

import multiprocessing
import os
import resource
import shutil
import signal
import uuid
from pathlib import Path

import pytest
import torch
from mmengine.evaluator import BaseMetric
from mmengine.model import BaseModel
from mmengine.optim import OptimWrapper
from mmengine.runner import CheckpointLoader, Runner

from mmseg_eaformer import InputError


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
        if mode == "predict":
            return [{}]
        self.steps += 1
        return dict(
            loss=self.fifth_loss(self.weight) if self.fifth_loss and self.steps == 5 else self.weight * 1
        )


class Scripted(BaseMetric):
    """Each validation gives the next of these scores. A function among them is called for its score."""

    default_prefix = ""

    def __init__(self, scores):
        super().__init__()
        self.scores = iter(scores)

    def process(self, data_batch, data_samples):
        self.results.append(0)

    def compute_metrics(self, results):
        score = next(self.scores)
        score = score() if callable(score) else score
        return dict(fgIoU=score, Fscore=-score)


def train(folder, iterations, resume=False, fifth_loss=None, scores=(), **saving):
    """With ``scores``, every second step is validated."""
    dataset, model = Recorded(), Slope(fifth_loss)
    validation = dict(
        val_dataloader=torch.utils.data.DataLoader([dict(inputs=0)]),
        val_cfg={},
        val_evaluator=[Scripted(scores)],
    )
    Runner(
        model,
        str(folder),
        train_dataloader=dict(dataset=dataset, batch_size=2, sampler=dict(type="MixingSampler")),
        train_cfg=dict(type="SeekingTrainLoop", max_iters=iterations, val_interval=2),
        optim_wrapper=dict(optimizer=dict(type="SGD", lr=1.0)),
        param_scheduler=[dict(type="WarmupThenDecay", warmup_iters=2, by_epoch=False)],
        default_hooks=dict(
            checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2, **saving)
        ),
        randomness=dict(seed=0),
        default_scope="mmseg",
        resume=resume,
        log_level="ERROR",
        experiment_name=uuid.uuid4().hex,  # runs of one name share their notes
        **(validation if scores else {}),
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


def run_into(fault, start, unwritten):
    """In another process, run ``start(strike)``. After ``strike(size)``, no file can grow past that size."""

    def strike(size=200_000):  # half of a checkpoint
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "killed" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    def doomed_run():
        torch.set_num_threads(1)  # OpenMP's threads do not survive the fork
        with pytest.raises(OSError, match=unwritten):
            start(strike)

    process = multiprocessing.get_context("fork").Process(target=doomed_run)
    process.start()
    process.join(120)
    assert process.exitcode == (-signal.SIGXFSZ if fault == "killed" else 0)


def iterations_in(folder):
    """Of each checkpoint, which must load."""
    return {
        path.name: CheckpointLoader.load_checkpoint(str(path))["meta"]["iter"]
        for path in folder.glob("*.pth")
    }


@pytest.mark.parametrize("fault", ["killed", "disk full"])
def test_a_fault_in_the_middle_of_writing_loses_nothing(tmp_path, fault):
    def start(strike):
        train(tmp_path / "faulty", 8, fifth_loss=lambda weight: strike() or weight * 1)

    run_into(fault, start, r"Earlier checkpoints are intact.*iter_5\.pth")
    assert saved(tmp_path / "faulty") == (["iter_3.pth", "iter_4.pth"], "iter_4.pth")
    loaded, travelled = train(tmp_path / "faulty", 8, resume=True)
    straight, expected = train(tmp_path / "straight", 8)
    assert (loaded, travelled) == (straight[8:], pytest.approx(expected))
    assert not (tmp_path / "faulty/.unfinished").exists()


@pytest.mark.parametrize("fault", ["killed", "disk full"])
def test_a_fault_while_saving_the_best_keeps_the_best_before_it(tmp_path, fault):
    def start(strike):
        train(tmp_path, 8, scores=[50, lambda: strike() or 60], save_best="fgIoU")

    run_into(fault, start, "best_fgIoU_iter_4")
    assert iterations_in(tmp_path) == {"best_fgIoU_iter_2.pth": 2, "iter_3.pth": 3, "iter_4.pth": 4}


def test_a_fault_while_noting_the_best_in_the_newest_checkpoint_keeps_that_one(tmp_path, monkeypatch):
    save = Runner.save_checkpoint

    def start(strike):
        def save_and_fill_the_disk(runner, folder, name, **options):
            save(runner, folder, name, **options)
            if name == "best_fgIoU_iter_4.pth":
                strike()

        monkeypatch.setattr(Runner, "save_checkpoint", save_and_fill_the_disk)
        train(tmp_path, 8, scores=[50, 60], save_best="fgIoU")

    run_into("disk full", start, "/iter_4")
    assert sorted(iterations_in(tmp_path).values()) == [2, 3, 4, 4]


@pytest.mark.parametrize(
    "save_best, others", [("fgIoU", []), ("auto", []), (["fgIoU", "Fscore"], ["best_Fscore_iter_2.pth"])]
)
def test_a_resumed_run_knows_the_score_to_beat(tmp_path, save_best, others):
    def best():
        return sorted(path.name for path in tmp_path.glob("best*"))

    train(tmp_path, 4, scores=[50, 60], save_best=save_best)
    train(tmp_path, 6, resume=True, scores=[55], save_best=save_best)
    assert best() == [*others, "best_fgIoU_iter_4.pth"]
    train(tmp_path, 8, resume=True, scores=[70], save_best=save_best)
    assert best() == [*others, "best_fgIoU_iter_8.pth"]
    assert sorted(path.name for path in tmp_path.glob("iter*")) == ["iter_7.pth", "iter_8.pth"]


def test_resuming_a_copy_of_a_run_deletes_nothing_of_the_original(tmp_path):
    train(tmp_path / "original", 2, scores=[50], save_best="fgIoU")
    before = iterations_in(tmp_path / "original")
    shutil.copytree(tmp_path / "original", tmp_path / "copy")
    train(tmp_path / "copy", 4, resume=True, scores=[60], save_best="fgIoU")
    assert iterations_in(tmp_path / "original") == before
    assert iterations_in(tmp_path / "copy") == {"best_fgIoU_iter_4.pth": 4, "iter_3.pth": 3, "iter_4.pth": 4}


def test_a_best_score_that_the_evaluator_lacks_does_not_stop_a_run(tmp_path):
    train(tmp_path, 3, scores=[50, 60], save_best="mIoU")
    assert iterations_in(tmp_path) == {"iter_2.pth": 2, "iter_3.pth": 3}


def test_every_file_reaches_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    forced, named, replace = set(), {}, Path.replace

    def record(source, target):
        named[Path(target).name] = source.stat().st_ino in forced
        forced.clear()
        return replace(source, target)

    monkeypatch.setattr(os, "fsync", lambda descriptor: forced.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(Path, "replace", record)
    train(tmp_path, 2, scores=[50], save_best="fgIoU", published_keys=["state_dict"])
    files = [path.name for path in [*tmp_path.glob("*.pth"), tmp_path / "last_checkpoint"]]
    assert named == dict.fromkeys(files, True)
    published = [list(torch.load(path)) for path in tmp_path.glob("*-*.pth")]
    assert published == [["state_dict"]] * 2


class Scaled(OptimWrapper):
    """What `--amp` does about an overflow. mmengine's own wrapper, and the old torch's scaler, need a GPU."""

    def __init__(self, optimizer):
        super().__init__(optimizer)
        self.loss_scaler = self

    def is_enabled(self):
        return True

    def step(self):
        if all(weight.grad.isfinite().all() for weight in self.optimizer.param_groups[0]["params"]):
            super().step()


class Overflowing(BaseModel):
    def __init__(self, bad_steps):
        super().__init__()
        self.norm, self.steps, self.bad_steps = torch.nn.BatchNorm1d(1, momentum=0.5), 0, bad_steps

    def forward(self, inputs, mode):
        self.steps += 1
        activations = torch.tensor([[0.0], [1e5 if self.steps in self.bad_steps else 2]]).half()
        return dict(loss=self.norm(activations.float())[1].sum())


def train_in_float16(folder, iterations, bad_steps):
    model = Overflowing(bad_steps)
    Runner(
        model,
        str(folder),
        train_dataloader=dict(dataset=Recorded(), batch_size=1, sampler=dict(type="MixingSampler")),
        train_cfg=dict(type="SeekingTrainLoop", max_iters=iterations),
        optim_wrapper=Scaled(torch.optim.SGD(model.parameters(), lr=1)),
        default_hooks=dict(checkpoint=dict(type="SafeCheckpointHook", interval=3)),
        default_scope="mmseg",
        log_level="ERROR",
        experiment_name=uuid.uuid4().hex,  # runs of one name share their notes
    ).train()
    return model.norm


def test_an_overflow_that_the_scaler_skips_leaves_no_trace(tmp_path):
    norm = train_in_float16(tmp_path, 6, bad_steps={1, 3, 4})
    assert norm.bias.item() == -3
    assert norm.running_mean.item() == 1 - 0.5**3
    assert iterations_in(tmp_path) == {"iter_3.pth": 3, "iter_6.pth": 6}


def test_overflows_without_end_stop_the_run(tmp_path):
    with pytest.raises(InputError, match="The loss stopped being finite at iteration 4"):
        train_in_float16(tmp_path, 40, bad_steps=range(4, 41))
