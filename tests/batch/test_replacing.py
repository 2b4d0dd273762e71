"""Only our own untouched result for the same input is replaced, and only an equal one is skipped."""

import base64
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin


def marked_columns(path):
    return int((np.asarray(Image.open(path))[0] > 0).sum())


def retouch(path, keep_tags):
    image, tags = Image.open(path), PngImagePlugin.PngInfo()
    for key, text in image.text.items() if keep_tags else ():
        tags.add_text(key, text)
    image.putpixel((20, 0), 255)
    image.save(path, pnginfo=tags)


@pytest.mark.parametrize("options", ["", "--skip-existing"])
def test_ground_truth_is_named_and_kept_and_the_rest_is_done(predict, save, contents, capsys, options):
    save("set/images/a.jpg", "set/images/b.jpg", "set/masks/a.png")
    truth = contents("set/masks")["a.png"]
    assert predict(f"set/images -o set/masks {options}") == 1
    assert "masks/a.png was made or edited elsewhere" in capsys.readouterr().err
    assert contents("set/masks")["a.png"] == truth
    assert marked_columns("set/masks/b.png") == 8
    assert predict(f"set/images -o set/masks --overwrite {options}") == 0
    assert marked_columns("set/masks/a.png") == 8


@pytest.mark.parametrize("out", ["out", "in/masks"])
@pytest.mark.parametrize("keep_tags", [False, True])
def test_a_retouched_mask_is_kept(predict, save, contents, keep_tags, out):
    save("in/a.jpg")
    assert predict(f"in -o {out}") == 0
    retouch(f"{out}/a.png", keep_tags)
    before = contents(".")
    assert predict(f"in -o {out}") == predict(f"in -o {out} --skip-existing") == 1
    assert contents(".") == before


def test_a_mask_saved_during_the_run_is_kept(predict, save, network):
    save("a.jpg")
    network.before = lambda rgb: Path("out/a.png").write_bytes(b"mine")
    assert predict("a.jpg -o out") == 1
    assert Path("out/a.png").read_bytes() == b"mine"


def test_a_result_with_only_the_software_tag_is_kept_and_not_read(predict, save, contents):
    tags = PngImagePlugin.PngInfo()
    tags.add_text("Software", "mmseg_eaformer")
    save("in/a.jpg")
    save("in/a.png", pnginfo=tags)
    before = contents("in")
    assert predict("in -o in") == 1
    assert contents("in") == before
    assert predict("in -o in --overwrite") == predict("in -o in") == 0
    assert contents("in").keys() == before.keys()


@pytest.mark.parametrize("options", ["", "--skip-existing", "--overlay"])
def test_a_namesake_neither_replaces_nor_inherits_a_result(predict, save, contents, capsys, options):
    save("one/scan001.jpg")
    save("two/scan001.jpg", dark=16)
    assert predict("one -o out") == 0
    before = contents("out")
    assert predict(f"two -o out {options}") == 1
    assert "scan001.png was made from another picture" in capsys.readouterr().err
    assert contents("out") == before
    assert predict(f"two -o out --overwrite {options}") == 0
    assert marked_columns("out/scan001.png") == 16


def test_overwrite_spares_inputs(predict, save, contents):
    save("in/a.png", "in/b.jpg", "in/b.overlay.png")
    before = contents("in")
    assert predict("in -o in --overlay --overwrite") == 0
    assert contents("in").items() > before.items()


def test_only_equal_results_are_skipped_wherever_the_folders_move(predict, save, network):
    save("old/in/a.jpg", "old/in/b.jpg")
    assert predict("old/in -o old/out --words") == 0
    shutil.move("old", "new")
    for options, calls in [("--words", 0), ("--threshold 0.6", 2), ("--threshold 0.6", 0), ("--overlay", 2)]:
        network.calls.clear()
        assert predict(f"new/in -o new/out --skip-existing {options}") == 0
        assert len(network.calls) == calls, options
    Path("new/out/b.overlay.png").unlink()
    assert predict("new/in -o new/out --skip-existing --overlay") == 0
    assert len(network.calls) == 3


def test_results_keep_the_resolution_and_tell_no_path(predict, save, contents):
    save("secret/diary.jpg", dpi=(300, 150))
    assert predict("secret -o out --overlay --probability") == 0
    assert len(contents("out")) == 3
    for name, data in contents("out").items():
        assert Image.open(f"out/{name}").info["dpi"] == pytest.approx((300, 150), abs=0.02)
        assert b"secret" not in data and b"diary" not in data


def test_the_words_of_a_page_hold_that_page_for_labelme(predict, save):
    save("book.tif", save_all=True, append_images=[Image.new("L", (5, 7))])
    assert predict("book.tif -o out --words") == 0
    data = json.loads(Path("out/book.page002.json").read_text())["imageData"]
    assert Image.open(io.BytesIO(base64.b64decode(data))).size == (5, 7)
