"""--within, with the bundled weights."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def sign(lettering):
    """One word in each half, top and bottom."""
    parts = [lettering((96, 200), word, 48, at=(30, 18)) for word in ("Exit", "Bank")]
    return tuple(np.vstack(halves) for halves in zip(*parts, strict=True))


def predict(command):
    return main(["predict", *command.split()])


def read(path):
    return np.asarray(Image.open(path))


def keep_shapes(path, keep):
    document = json.loads(Path(path).read_text())
    document["shapes"] = [shape for shape in document["shapes"] if keep(np.array(shape["points"]))]
    Path(path).write_text(json.dumps(document, indent=2))


def test_a_box_limits_every_result(sign, iou):
    rgb, truth = sign
    Image.fromarray(rgb).save("a.png")
    assert predict("a.png -o out --within 0,96,999,999 --erase --layer --words --bilevel --probability") == 0
    assert iou(read("out/a.png")[96:], truth[96:]) > 0.85
    for marked in (read("out/a.png"), read("out/a.probability.png"), read("out/a.text.png")[..., 3]):
        assert not marked[:96].any()
    assert read("out/a.bilevel.png")[:96].all()
    np.testing.assert_array_equal(read("out/a.erased.png")[:96], rgb[:96])
    assert read("out/a.erased.png")[96:].min() > 190
    assert min(y for s in json.loads(Path("out/a.json").read_text())["shapes"] for _, y in s["points"]) > 96


@pytest.mark.parametrize("box", ["1,2,3", "0,0,0,5", "0,0,1.5,5", "0,-1,5,5"])
def test_a_faulty_box_is_refused(box, capsys):
    with pytest.raises(SystemExit):
        predict(f"a.png -o out --within {box}")
    assert "X,Y,WIDTH,HEIGHT in whole pixels" in capsys.readouterr().err


def test_a_box_outside_the_picture_is_an_error(capsys):
    Image.new("RGB", (40, 30)).save("a.png")
    assert predict("a.png -o out --within 0,30,10,10") == 1
    assert "a.png: the box lies outside its 40×30 pixels" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "stem"), [("a.png", "a"), ("turned.png", "turned"), ("a.pdf", "a.page002")])
def test_deleted_words_are_left_out_of_the_next_run(sign, iou, name, stem):
    rgb, truth = sign
    image, exif = Image.fromarray(rgb), Image.Exif()
    exif[0x0112] = 3
    image.save("a.png")
    image.rotate(180).save("turned.png", exif=exif)
    image.save("a.pdf", save_all=True, append_images=[image], quality=95)
    assert predict(f"{name} -o masks --words") == 0
    everything = read(f"masks/{stem}.png")
    assert predict(f"{name} -o masks --within masks") == 0
    assert iou(read(f"masks/{stem}.png"), everything) > 0.99

    keep_shapes(f"masks/{stem}.json", lambda points: points[:, 1].mean() < 96)
    assert predict(f"{name} -o masks --within masks --skip-existing") == 0
    assert iou(read(f"masks/{stem}.png")[:96], truth[:96]) > 0.85
    assert not read(f"masks/{stem}.png")[96:].any()


def test_words_may_lie_among_the_pictures_or_in_a_data_set(sign, iou):
    Path("set/train/images").mkdir(parents=True)
    Path("set/train/labels").mkdir()
    Image.fromarray(sign[0]).save("set/train/images/a.bmp")
    Path("set/train/labels/a.txt").write_text("0 0.5 0.25 1 0.5")
    assert predict("set/train/images -o set/train/images --words --within set") == 0
    assert predict("set/train/images/a.bmp -o out --within set/train/images") == 0
    assert iou(read("out/a.png")[:96], sign[1][:96]) > 0.85
    assert not read("out/a.png")[96:].any()


def test_a_picture_without_polygons_is_named(sign, capsys):
    Path("regions").mkdir()
    Path("regions/a.txt").write_text("0,0,199,0,199,95,0,95,Exit")
    for name in ("a.png", "b.png"):
        Image.fromarray(sign[0]).save(name)
    assert predict("a.png b.png -o out --within regions") == 1
    assert "b.png: regions has no polygon file" in capsys.readouterr().err
    assert [path.name for path in Path("out").iterdir()] == ["a.png"]
