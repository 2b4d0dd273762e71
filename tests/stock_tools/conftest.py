import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from mmseg_eaformer import config_path

SLIVER = """
_base_ = {base!r}
model = dict(
    data_preprocessor=dict(size=(64, 64)),
    neck=dict(detector=dict(base_channels=4)),
    backbone=dict(embed_dims=8, num_layers=(1, 1, 1, 1)),
    decode_head=dict(in_channels=[8, 16, 40, 64], channels=16),
    test_cfg=dict(crop_size=(64, 64), stride=(48, 48)),
)
_base_.train_dataloader.dataset.pipeline[2].crop_size = (64, 64)
train_dataloader = dict(batch_size=2, num_workers=1)
val_dataloader = test_dataloader = dict(num_workers=0)
optim_wrapper = dict(optimizer=dict(lr=2e-3))
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=2, by_epoch=False)]
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1].transforms[0] = [dict(type="ResizeToArea", side=side, stride=4) for side in (65, 97)]
train_cfg = dict(max_iters=40, val_interval=20)
"""
WITH_GPU_BRANCHES = """
_base_ = "sliver.py"
custom_imports = dict(imports=["mmseg_eaformer", "as_on_a_gpu"])
"""


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A user's folder: a miniature TextSeg, and a config that slims the paper's recipe to fit it."""
    root = tmp_path_factory.mktemp("project")
    data = root / "data/textseg"
    (data / "image").mkdir(parents=True)
    (data / "semantic_label").mkdir()
    for index in range(7):
        ink = cv2.putText(np.zeros((60 + index, 100), np.uint8), f"E{index}", (5, 48), 0, 1.8, 255, 9) > 127
        cv2.imwrite(str(data / f"image/{index}.jpg"), np.where(ink, 20, 230).astype(np.uint8))
        cv2.imwrite(str(data / f"semantic_label/{index}_maskfg.png"), ink.astype(np.uint8) * 100)
    (data / "split.json").write_text(json.dumps(dict(train=list("0123"), val=list("456"), test=list("456"))))
    (root / "sliver.py").write_text(SLIVER.format(base=config_path("eaformer_textseg")))
    (root / "gpu_sliver.py").write_text(WITH_GPU_BRANCHES)
    return root


@pytest.fixture(scope="session")
def run(project):
    """Run a command in the project, and return what it printed."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("EAFORMER_")}
    folders = str(Path(__file__).parent), os.environ.get("PYTHONPATH")
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"

    def run_command(command):
        done = subprocess.run(
            command, shell=True, cwd=project, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    return run_command


@pytest.fixture(scope="session")
def checkpoint(project, run):
    run("mim train mmseg gpu_sliver.py --work-dir trained --cfg-options model.backbone.init_cfg=None")
    return project / "trained/iter_40.pth"
