import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main

TEXT = np.zeros((20, 40), np.uint8)
TEXT[5:10, 10:20] = 255
SHIFTED = np.roll(TEXT, 5, axis=1)


def save(name, pixels, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(name, **options)


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, predicted in [("good", TEXT), ("sub/poor", SHIFTED)]:
        save(f"val/masks/{name}.png", TEXT)
        save(f"predicted/{name}.png", predicted)


@pytest.fixture
def report(capsys):
    def run(*arguments):
        assert main(["evaluate", "predicted", *arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("labelled", ["val", "val/masks"])
def test_scores_and_worst_pictures(report, labelled):
    save("predicted/extra.png", TEXT)
    result = report(labelled)
    assert result["fgIoU"] == 100 * (50 + 25) / (50 + 75)
    assert result["worst"] == [dict(name="sub/poor", fgIoU=100 / 3), dict(name="good", fgIoU=100)]
    assert (result["pictures"], result["predictions_without_labels"]) == (2, 1)


@pytest.mark.parametrize("form", [np.invert, lambda mask: mask // 255])
def test_other_forms_on_either_side_score_the_same(report, form):
    for name, predicted in [("good", TEXT), ("sub/poor", SHIFTED)]:
        save(f"other/{name}_gt.bmp", form(TEXT))
        save(f"predicted/{name}.png", form(predicted))
    assert report("other")["fgIoU"] == report("val")["fgIoU"] == 60


def test_errors_are_drawn_in_colour(capsys):
    assert main(["evaluate", "predicted", "val", "-o", "errors", "--worst", "1"]) == 0
    assert "fgIoU  33.33  sub/poor" in capsys.readouterr().out
    (path,) = Path("errors").rglob("*.png")
    ground, missed, correct, false = np.asarray(Image.open(path))[7, [0, 12, 17, 22]]
    assert (ground.max(), missed.argmax(), correct.min(), false.argmax()) == (0, 2, 255, 0)


def test_polygons_saved_beside_their_photos(report):
    for name in ("good", "sub/poor"):
        save(f"labelme/{name}.jpg", TEXT)
        Path(f"labelme/{name}.json").write_text(json.dumps(dict(shapes=[dict(points=[[10, 5], [19, 9]])])))
    result = report("labelme", "-o", "errors")
    assert (result["PixelPrecision"], result["WordRecall"]) == (90, 100)
    assert Image.open("errors/sub/poor.errors.png").getpixel((24, 7)) == (255, 48, 48)


def test_a_photo_without_its_polygons_makes_no_masks_of_the_photos(report):
    for name in ("good", "sub/poor"):
        save(f"labelme/{name}.jpg", TEXT)
    Path("labelme/good.json").write_text(json.dumps(dict(shapes=[dict(points=[[10, 5], [19, 9]])])))
    result = report("labelme")
    assert (result["pictures"], result["PixelPrecision"], result["label_format"]) == (1, 100, None)
    assert result["first_without_labels"] == "predicted/sub/poor.png"


def test_outlines_of_strokes_are_scored_as_masks(report):
    Path("outlines").mkdir()
    Path("outlines/poor.txt").write_text("10,5,19,9,I")
    assert report("outlines", "--shapes", "strokes")["fgIoU"] == 100 / 3


def test_other_files_among_masks_do_no_harm(report):
    Path("val/masks").rename("truth")
    Path("truth/README.txt").write_text("Two masks")
    Path("truth/notes.txt").write_text("")
    assert report("truth")["fgIoU"] == 60


def test_the_extra_results_of_predict_are_not_masks(report):
    for extra in ("overlay", "probability", "erased", "text", "bilevel"):
        save(f"predicted/good.{extra}.png", SHIFTED)
    save("predicted/own.text.png", TEXT)
    save("val/masks/own.text.png", TEXT)
    for labelled in ("val", "predicted"):
        result = report(labelled)
        assert (result["pictures"], result["predictions_without_labels"]) == (3, 0)


def test_pictures_that_share_a_stem(report):
    for name, mask in [("twin.jpg", TEXT), ("twin.png", SHIFTED)]:
        save(f"val/images/{name}", TEXT)
        save(f"val/masks/{name}.png", mask)
        save(f"predicted/{name}.png", mask)
    assert report("val")["fgIoU"] == 100 * (75 + 100) / (125 + 100)


@pytest.mark.parametrize("inverted", [(1, 4, 7), (0, 1, 2, 3, 4)])
def test_inverted_masks_are_named(capsys, inverted):
    for number in range(10):
        save(f"mixed/{number}.png", ~TEXT if number in inverted else TEXT)
        save(f"predicted/{number}.png", TEXT)
    assert main(["evaluate", "predicted", "mixed"]) == 1
    message = capsys.readouterr().err
    assert "inverted" in message
    assert all(f"mixed/{number}.png" in message for number in inverted)


def test_each_mask_is_decoded_once_and_no_photo(report, monkeypatch):
    save("val/images/good.jpg", TEXT)
    save("val/images/sub/poor.png", TEXT)
    decoders, make = [], Image._getdecoder
    monkeypatch.setattr(Image, "_getdecoder", lambda *args: decoders.append(args[1]) or make(*args))
    report("val")
    assert decoders == ["zip"] * 4


def test_it_runs_without_torch_and_says_what_a_config_needs():
    script = (
        "import sys; sys.modules['torch'] = None; from eaformer.cli import main;"
        "assert main(['evaluate', 'predicted', 'val']) == 0;"
        "assert main(['evaluate', 'predicted', '--config', 'c.py']) == 1"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "pip install" in result.stderr


@pytest.mark.parametrize("labelled", ["val", "val/masks"])
def test_labels_that_follow_a_photos_stored_pixels(report, labelled):
    exif = Image.Exif()
    exif[274] = 6
    save("val/images/good.jpg", TEXT, exif=exif)
    save("predicted/good.png", np.rot90(TEXT, -1))
    assert report(labelled)["fgIoU"] == 60


@pytest.mark.parametrize(
    ("damage", "arguments", "message"),
    [
        (lambda: Path("predicted/good.png").unlink(), ["val"], "no prediction for 'good'"),
        (lambda: Path("predicted/good.png").write_text(""), ["val"], "good.png: the file is empty"),
        (lambda: save("predicted/good.png", TEXT[:10]), ["val"], "good.png is 40×10"),
        (lambda: Path("empty").mkdir(), ["empty"], "holds no masks"),
        (lambda: Path("val/images").mkdir(), ["."], "such as val"),
        (lambda: save("val/images/good.jpg", TEXT), ["val/images"], "holds no masks"),
        (lambda: None, [], "Name a folder of labels"),
        (lambda: None, ["nowhere"], "nowhere is not a folder"),
        (lambda: None, ["val", "-o", "val/masks"], "is inside val"),
    ],
)
def test_faults_stop_it_with_a_message(capsys, damage, arguments, message):
    damage()
    assert main(["evaluate", "predicted", *arguments]) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert printed.out == ""
