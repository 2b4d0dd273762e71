import numpy as np
from PIL import Image

from eaformer.cli import main
from mmseg_eaformer import config_path


def test_a_sound_set_is_counted_and_drawn(tmp_path, make_split, capsys):
    make_split(tmp_path / "data/train", outlined=["Exit"])
    make_split(tmp_path / "data/val", ["Taxi"])
    assert main(["check", str(tmp_path / "data"), "-o", str(tmp_path / "sheets")]) == 0
    report = capsys.readouterr().out
    share = np.mean(Image.open(tmp_path / "data/val/masks/Taxi.png"))
    assert f"1 with masks in label format white-on-black: {share:.1%} of the pixels are text" in report
    for fact in ("4 usable pictures", "3 with masks", "1 with polygons only", "median 160×64", "No problems"):
        assert fact in report
    train, val = (Image.open(tmp_path / f"sheets/sheet_{split}.png") for split in ("train", "val"))
    assert train.height == 4 * val.height
    assert (np.asarray(val) == (255, 64, 160)).all(axis=2).any()


def test_every_problem_is_listed_with_its_file(tmp_path, make_split, capsys):
    make_split(tmp_path, ["Bank", "Park", "Exit", "Open", "Taxi", "Shop", "Stop"], outlined=["Taxi"])
    (tmp_path / "images/Bank.png").write_bytes(b"")
    (tmp_path / "masks/Park.png").write_bytes(b"not a picture")
    Image.new("L", (10, 10)).save(tmp_path / "masks/Exit.png")
    (tmp_path / "masks/Open.png").rename(tmp_path / "masks/Orphan.png")
    (tmp_path / "polygons/Taxi.txt").write_text("1,2,three")
    assert main(["check", str(tmp_path)]) == 1
    report = capsys.readouterr().out
    problems = [line for line in report.splitlines() if line.startswith("  Problem:")]
    culprits = "images/Bank.png", "masks/Park.png", "masks/Exit.png", "images/Open.png", "polygons/Taxi.txt"
    assert len(problems) == len(culprits)
    assert all(any(culprit in problem for problem in problems) for culprit in culprits)
    assert "Warning: " + str(tmp_path / "masks/Orphan.png") in report


def test_a_benchmark_is_checked_through_its_config(tmp_path, make_split, capsys):
    for split in ("train", "validation"):
        made = make_split(tmp_path / "made" / split, [split[:4]])
        (made / "images").rename(tmp_path / split)
        (made / "masks").rename(tmp_path / f"{split}_gt")
    assert main(["check", str(tmp_path), "--config", config_path("eaformer_hiertext")]) == 1
    report = capsys.readouterr().out
    assert report.count("1 usable pictures") == 2
    assert f"Problem: {tmp_path / 'test'} does not exist" in report


def test_a_picture_in_both_train_and_val_is_a_problem(tmp_path, make_split, capsys):
    make_split(tmp_path / "train", ["Bank", "Park"])
    val = make_split(tmp_path / "val", ["Bank", "Taxi"])
    Image.open(val / "images/Bank.png").save(val / "images/copy.bmp")
    (val / "masks/Bank.png").rename(val / "masks/copy.png")
    (val / "images/Taxi.png").replace(val / "images/Bank.png")  # the same name alone means nothing
    (val / "masks/Taxi.png").rename(val / "masks/Bank.png")
    assert main(["check", str(tmp_path)]) == 1
    report = capsys.readouterr().out
    assert (
        f"{tmp_path / 'train/images/Bank.png'} and {val / 'images/copy.bmp'} are the same picture" in report
    )
    assert "Problems: 1" in report


def test_an_inverted_mask_is_a_problem_unless_the_format_is_named(tmp_path, make_split, capsys):
    path = make_split(tmp_path) / "masks/Exit.png"
    Image.fromarray(~np.asarray(Image.open(path))).save(path)
    assert main(["check", str(tmp_path)]) == 1
    assert f"Problem: {path} looks inverted" in capsys.readouterr().out
    assert main(["check", str(tmp_path), "--label-format", "white-on-black"]) == 0
    assert f"Warning: {path} looks inverted" in capsys.readouterr().out


def test_sheets_are_not_drawn_among_the_pictures(tmp_path, make_split, capsys):
    assert main(["check", str(make_split(tmp_path)), "-o", str(tmp_path / "images/sheets")]) == 1
    assert "would pass for data" in capsys.readouterr().err


def test_a_missing_folder_is_a_problem(tmp_path, capsys):
    assert main(["check", str(tmp_path / "absent")]) == 1
    assert "absent does not exist" in capsys.readouterr().out
