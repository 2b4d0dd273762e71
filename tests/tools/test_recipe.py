import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import pytest

from eaformer import Predictor
from eaformer.prediction.weights import BUNDLED_WEIGHTS, read_weights

WORDS = ["Bank", "Exit"]


@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
def test_the_recipe_runs_from_end_to_end(tmp_path, make_split, lettering, photo, iou):
    data = tmp_path / "data"
    for split in ("train", "val"):
        for name in ("signs", "hindi", "icdar15", "streets", "objects", "textless", "pages", "drawn"):
            make_split(data / name / split, WORDS, outlined=() if name in ("pages", "drawn") else WORDS)
        for word in WORDS:
            cv2.imwrite(str(data / f"textless/{split}/images/{word}.png"), photo[:200, :200])
            (data / f"textless/{split}/polygons/{word}.txt").write_text("")
    for name in ("backgrounds", "drawings", "unlabelled/posters"):
        (data / name).mkdir(parents=True)
        cv2.imwrite(str(data / name / "photo.png"), photo[:300, :300])
    with (data / "signs/train/polygons/Bank.txt").open("a") as polygons:
        polygons.write("\n130,10,158,10,158,30,130,30,unseen\n")  # so that there is an error to mine
    shutil.copytree(Path(matplotlib.get_data_path(), "fonts/ttf"), data / "fonts")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "JUDGE_OPTIONS": "--share 0.01 --epochs 30",
    }
    script = Path(__file__).parents[2] / "tools/train_bundled.sh"
    settings = "train_cfg.max_iters=2", "train_dataloader.batch_size=2"
    done = subprocess.run(
        ["bash", script, data, tmp_path / "work", *settings], env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    result = tmp_path / "work/eaformer_small.safetensors"
    ours, bundled = read_weights(result), read_weights(BUNDLED_WEIGHTS)
    for name in ("backbone.mix.weight", "neck.judge.head.0.weight"):
        assert not np.array_equal(ours.tensors[name], bundled.tensors[name])
    assert ours.description["test_cfg"]["verdict"] != bundled.description["test_cfg"]["verdict"]
    rgb, truth = lettering((64, 160), "Park", 44)
    assert iou(Predictor(result, precision="int8")(rgb).mask, truth) > 0.85
