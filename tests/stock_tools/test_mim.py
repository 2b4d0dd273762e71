import re
import shutil
from pathlib import Path

import cv2
import mmseg
import numpy as np
import pytest
import torch
from mmengine.runner import CheckpointLoader

from mmseg_eaformer import config_path

TOOLS = Path(__file__).parents[2] / "tools"
CPU_PROCESSES = f"python -m torch.distributed.run --standalone --nproc-per-node 2 {TOOLS}/cpu_processes.py"
FROM_SCRATCH = "--cfg-options model.backbone.init_cfg=None"

OWN_PROJECT = """
custom_imports = dict(imports="mmseg_eaformer")
default_scope = "mmseg"
model = dict(
    type="EAFormer",
    data_preprocessor=dict(type="SegDataPreProcessor", mean=[128] * 3, std=[64] * 3, size=(64, 64)),
    neck=dict(type="TextEdgeExtractor", detector=dict(base_channels=4)),
    backbone=dict(type="EdgeGuidedMiT", arch="b0"),
    decode_head=dict(
        type="SegformerHead", in_channels=[32, 64, 160, 256], in_index=[0, 1, 2, 3], channels=8, num_classes=2
    ),
)
pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="RandomCrop", crop_size=(64, 64)),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=2,
    sampler=dict(type="InfiniteSampler"),
    dataset=dict(type="TextSegDataset", data_root="data/textseg", pipeline=pipeline),
)
optim_wrapper = dict(optimizer=dict(type="AdamW", lr=1e-4))
train_cfg = dict(type="IterBasedTrainLoop", max_iters=2)
log_processor = dict(by_epoch=False)
"""


def logged(name, output):
    return float(re.findall(rf"{name}: ([\d.]+)", output)[-1])


@pytest.fixture(scope="module")
def tested(run, checkpoint):
    return run(f"mim test mmseg sliver.py --checkpoint {checkpoint} --out masks --show-dir shown")


def test_test_scores_the_masks_that_it_writes_and_draws_them(project, tested):
    both = either = 0
    for index in (4, 5, 6):
        mask = cv2.imread(str(project / f"masks/{index}.png"), 0) == 255
        truth = cv2.imread(str(project / f"data/textseg/semantic_label/{index}_maskfg.png"), 0) == 100
        both, either = both + np.sum(mask & truth), either + np.sum(mask | truth)
    assert logged("fgIoU", tested) == pytest.approx(100 * both / either, abs=0.01)
    assert logged("fgIoU", tested) > 60  # it has learned
    assert len(list((project / "shown").rglob("*.png"))) == 3


def test_test_with_augmentation(run, checkpoint):
    assert logged("fgIoU", run(f"mim test mmseg sliver.py --checkpoint {checkpoint} --tta")) > 60


def test_with_the_gpus_branches_a_run_resumes_and_its_best_scores_as_it_did(project, run, checkpoint):
    shutil.copytree(checkpoint.parent, project / "resumed")
    output = run(
        f"mim train mmseg gpu_sliver.py --work-dir resumed --resume {FROM_SCRATCH} train_cfg.max_iters=42"
    )
    assert "resumed epoch: 0, iter: 40" in output
    assert output.count("as CUDA demands") == 2
    assert logged("fgIoU", output) > 60
    (best,) = project.glob("resumed/best_fgIoU_iter_*.pth")
    notes = CheckpointLoader.load_checkpoint(str(project / "resumed/iter_42.pth"))["message_hub"]
    score = logged("fgIoU", run(f"mim test mmseg gpu_sliver.py --checkpoint {best}"))
    assert score == pytest.approx(notes["runtime_info"]["best_score"], abs=0.01)


def test_two_cpu_processes_train(project, run):
    output = run(f"{CPU_PROCESSES} train gpu_sliver.py --work-dir two {FROM_SCRATCH} train_cfg.max_iters=20")
    assert "strides do not match" not in output
    assert (project / "two/best_fgIoU_iter_20.pth").exists()
    assert "GPU number: 2" in output  # mmengine's name for the number of processes
    weights = CheckpointLoader.load_checkpoint(str(project / "two/iter_20.pth"))["state_dict"]
    assert weights["backbone.fusion.edges_query.attn.out_proj.weight"].any()


def test_two_cpu_processes_survive_batches_of_one_kind(project, run):
    data = project / "uniform"
    shutil.copytree(project / "data/textseg", data)
    for index, value in enumerate((0, 100, 255, 255)):
        cv2.imwrite(
            str(data / f"semantic_label/{index}_maskfg.png"), np.full((60 + index, 100), value, np.uint8)
        )
    options = f"{FROM_SCRATCH} train_cfg.max_iters=6"
    run(f"EAFORMER_DATA=uniform {CPU_PROCESSES} train sliver.py --work-dir uniform/run {options}")
    weights = CheckpointLoader.load_checkpoint(str(data / "run/iter_6.pth"))["state_dict"]
    assert all(tensor.isfinite().all() for tensor in weights.values())


def test_two_cpu_processes_score_as_one_does(run, checkpoint, tested):
    output = run(f"{CPU_PROCESSES} test sliver.py {checkpoint}")
    for name in ("fgIoU", "FscorePerImage", "BoundaryIoU"):
        assert logged(name, output) == pytest.approx(logged(name, tested), abs=0.02)


def test_a_config_in_another_project(project, run):
    (project / "theirs.py").write_text(OWN_PROJECT)
    assert logged("neck.loss_area", run("mim train mmseg theirs.py --work-dir theirs")) > 0


def test_the_bundled_weights_are_tuned_and_tested_on_a_benchmark(run):
    config = config_path("eaformer_small_textseg")
    options = "train_cfg.max_iters=2 train_dataloader.batch_size=1 train_dataloader.num_workers=0"
    run(f"mim train mmseg {config} --work-dir small --cfg-options {options}")
    assert (
        logged("fgIoU", run(f"mim test mmseg {config} --checkpoint small/iter_2.pth --work-dir small")) > 80
    )


def test_benchmark(project, run, checkpoint):
    many = "_base_ = 'sliver.py'\ntest_dataloader = dict(dataset=dict(indices=[0] * 200))"
    (project / "many.py").write_text(many)
    assert (
        logged("evaluations", run(f"mim run mmseg benchmark many.py {checkpoint}").split("The variance")[0])
        > 0
    )


@pytest.mark.skipif(mmseg.__version__ == "1.2.2", reason="its script fails for every model")
def test_get_flops(run):
    assert re.search(
        r"Flops: [1-9][\d.]*M\nParams: 0\.\d+M", run("mim run mmseg get_flops sliver.py --shape 64")
    )


def test_browse_dataset(project, run):
    run("mim run mmseg browse_dataset sliver.py --output-dir browsed --not-show")
    assert len(list((project / "browsed").iterdir())) == 4


def test_the_gpu_checks_train_and_test_in_a_dry_run(run):
    output = run(f"python {TOOLS}/gpu_checks.py data/textseg --dry-run --checks training")
    validated, tested = re.findall(r"\| B0, 2 steps.* ([\d.]+) \| ([\d.]+) \|", output)[0]
    assert validated == tested


@pytest.mark.gpu
def test_amp(run):
    assert logged("fgIoU", run(f"mim train mmseg sliver.py --work-dir amp --amp {FROM_SCRATCH}")) > 60


@pytest.mark.gpu
def test_torchs_launcher_on_gpus(run):
    launch = f"--launcher pytorch --gpus {torch.cuda.device_count()}"
    assert logged("fgIoU", run(f"mim train mmseg sliver.py --work-dir gpus {launch} {FROM_SCRATCH}")) > 60
