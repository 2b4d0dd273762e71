import json

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main
from mmseg_eaformer import Predictor
from mmseg_eaformer.deploy.weights import read_header


def train(data, work, *options):
    return main(["train", str(data), "-o", str(work), *options])


def test_tuning_learns_the_labels_and_reports_what_predict_gives(tmp_path, make_split, iou, capsys):
    make_split(tmp_path / "data/train", grow=2)
    make_split(tmp_path / "data/val", ["Taxi"], grow=2)
    assert train(tmp_path / "data", tmp_path / "run", "--iters", "30") == 0
    picture, truth = (
        tmp_path / "data/val/images/Taxi.png",
        np.array(Image.open(tmp_path / "data/val/masks/Taxi.png")),
    )
    bundled, tuned = (
        100 * iou(Predictor(w)(picture).mask, truth) for w in (None, tmp_path / "run/model.safetensors")
    )
    assert tuned > bundled + 3
    scores = json.loads((tmp_path / "run/curves.json").read_text())["score"]
    assert scores == [[0, pytest.approx(bundled, abs=0.5)], [30, pytest.approx(tuned, abs=0.5)]]
    assert Image.open(tmp_path / "run/curves.png").size == (1000, 400)
    assert "from step 30" in capsys.readouterr().out


def test_a_bare_mixed_set_is_split_resumed_and_never_overwritten(
    tmp_path, make_split, lettering, iou, capsys
):
    data, work = make_split(tmp_path / "data", outlined=["Park", "Exit"]), tmp_path / "run"
    assert train(data, work, "--iters", "2", "--resume") == 0
    assert "Holding out 1 of 4" in capsys.readouterr().out
    assert (
        iou(np.array(Image.open(work / "drawn_masks/Park.png")) == 1, lettering((64, 160), "Park", 44)[1])
        > 0.95
    )

    before = {path: path.read_bytes() for path in work.glob("*.*")}
    assert train(data, work) == 1
    assert "--resume" in capsys.readouterr().err
    assert train(make_split(tmp_path / "other"), work, "--resume") == 1
    assert {path: path.read_bytes() for path in work.glob("*.*")} == before

    best = float(read_header(work / "model.safetensors")["score"])
    assert train(data, work, "--resume", "--iters", "3") == 0
    assert "Step 2 of 3" in capsys.readouterr().out
    assert [step for step, _ in json.loads((work / "curves.json").read_text())["score"]] == [0, 2, 3]
    assert float(read_header(work / "model.safetensors")["score"]) >= best


def test_bad_files_are_named_before_anything_is_written(tmp_path, make_split, capsys):
    data = make_split(tmp_path / "data")
    (data / "images/Bank.png").write_bytes(b"")
    (data / "masks/Park.png").write_bytes(b"\x89PNG")
    assert train(data, tmp_path / "run") == 1
    message = capsys.readouterr().err
    assert "Bank.png" in message
    assert "Park.png" in message
    assert not (tmp_path / "run").exists()


def test_a_folder_that_cannot_be_written_is_named(tmp_path, make_split, capsys):
    (tmp_path / "file").write_text("mine")
    assert train(make_split(tmp_path / "data"), tmp_path / "file/run") == 1
    assert "file/run" in capsys.readouterr().err
    assert (tmp_path / "file").read_text() == "mine"
