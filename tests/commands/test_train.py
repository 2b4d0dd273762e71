import json

import numpy as np
import pytest
import torch
from PIL import Image

from eaformer.cli import main
from eaformer.errors import InputError
from eaformer.prediction.weights import read_weights
from mmseg_eaformer import Predictor, config_path
from mmseg_eaformer.tuning.record import RunRecord
from mmseg_eaformer.tuning.splitting import split_data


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
    weights = tmp_path / "run/model.safetensors"
    bundled, tuned, in_int8 = (
        100 * iou(Predictor(file, precision=precision)(picture).mask, truth)
        for file, precision in ((None, "fp32"), (weights, "fp32"), (weights, "int8"))
    )
    assert min(tuned, in_int8) > bundled + 3
    # Validation comes before the calibration for int8.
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
        iou(np.array(Image.open(work / "drawn_masks/Exit.png")) == 1, lettering((64, 160), "Exit", 44)[1])
        > 0.95
    )

    before = {path: path.read_bytes() for path in work.glob("*.*")}
    assert train(data, work) == 1
    assert "--resume" in capsys.readouterr().err
    assert train(make_split(tmp_path / "other"), work, "--resume") == 1
    assert {path: path.read_bytes() for path in work.glob("*.*")} == before

    best = float(read_weights(work / "model.safetensors").notes["score"])
    assert train(data, work, "--resume", "--iters", "3") == 0
    assert "Step 2 of 3" in capsys.readouterr().out
    assert [step for step, _ in json.loads((work / "curves.json").read_text())["score"]] == [0, 2, 3]
    assert float(read_weights(work / "model.safetensors").notes["score"]) >= best
    assert not list(work.glob("*earlier*"))


def test_resuming_follows_labels_that_have_changed(tmp_path, make_split, iou):
    data, work = tmp_path / "data", tmp_path / "run"
    make_split(data / "train", ["Park", "Exit"], outlined=["Park", "Exit"])
    make_split(data / "val", ["Taxi"])
    weights, kept, stale = (
        work / "model.safetensors",
        work / "drawn_masks/Exit.png",
        work / "drawn_masks/Park.png",
    )
    assert train(data, work, "--iters", "1") == 0
    earlier, kept_file = weights.read_bytes(), kept.stat().st_ino
    assert (np.array(Image.open(stale)) == 1).any()

    (data / "train/polygons/Park.txt").write_text("")
    truth = np.roll(Image.open(data / "val/masks/Taxi.png"), 3, axis=1)
    Image.fromarray(truth).save(data / "val/masks/Taxi.png")
    assert train(data, work, "--resume", "--iters", "2") == 0
    assert not np.array(Image.open(stale)).any()
    assert kept.stat().st_ino == kept_file
    assert (work / "model.earlier-1.safetensors").read_bytes() == earlier
    score = 100 * iou(Predictor(weights)(data / "val/images/Taxi.png").mask, truth)
    assert float(read_weights(weights).notes["score"]) == pytest.approx(score, abs=1)
    assert [step for step, _ in json.loads((work / "curves.json").read_text())["score"]] == [1, 2]


def names_in(subset):
    return [measured.picture.name for measured in subset.survey.pictures]


def test_held_out_pictures_that_are_gone(tmp_path, make_split):
    data, said = make_split(tmp_path), []
    training, validation = split_data(data, RunRecord("", 1, held_out=["Lost", "Park"]), said.append)
    assert (names_in(training), names_in(validation)) == (["Bank", "Exit", "Open"], ["Park"])
    assert "Held-out pictures that are gone: Lost." in said
    with pytest.raises(InputError, match=r"gone from .*: Lost\. Put one back"):
        split_data(data, RunRecord("", 1, held_out=["Lost"]), said.append)


def test_a_trial_on_the_validation_pictures_themselves_is_called_one(tmp_path, make_split, capsys):
    for split in ("train", "val"):
        make_split(tmp_path / split, ["Park"])
    assert names_in(split_data(tmp_path, RunRecord("", 1), print)[0]) == ["Park"]
    assert "the same pictures" in capsys.readouterr().out


def test_no_validation_picture_is_trained_on(tmp_path, make_split):
    make_split(tmp_path / "train", ["Bank", "Park"])
    make_split(tmp_path / "valid", ["Park", "Taxi"])
    training, validation = split_data(tmp_path, RunRecord("", 1), print)
    assert (names_in(training), names_in(validation)) == (["Bank"], ["Park", "Taxi"])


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


def test_a_run_of_another_model_resumes_as_that_model(tmp_path, make_split, monkeypatch):
    """As one does that began when other weights were bundled."""
    earlier = tmp_path / "eaformer_finetune.py"
    earlier.write_text(
        f"_base_ = {config_path('eaformer_folder')!r}\n"
        "model = dict(neck=dict(detector=dict(body=dict(init_cfg=None))))\n"
        "val_cfg, custom_hooks = dict(type='PredictorValLoop'), [dict(type='BestWeightsHook')]\n"
    )
    data, work = make_split(tmp_path / "data"), tmp_path / "run"
    monkeypatch.setattr("mmseg_eaformer.tuning.hooks.BestWeightsHook.after_train", lambda *_: None)
    with monkeypatch.context() as patch:
        patch.setattr("mmseg_eaformer.tuning.run.config_path", lambda name: str(earlier))
        assert train(data, work, "--iters", "2") == 0
    (work / "eaformer_finetune.py").write_text("")  # as a full disk leaves it
    assert train(data, work, "--iters", "3", "--resume") == 0
    assert "backbone.laterals.0.weight" in torch.load(work / "iter_3.pth", weights_only=False)["state_dict"]
