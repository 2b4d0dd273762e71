import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from eaformer import Predictor
from eaformer.cli import main


@pytest.fixture(scope="module")
def word(lettering):
    return Image.fromarray(lettering((64, 192), "Exit", 48)[0])


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path, word):
    def save_as(*names, image=word, **options):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            image.save(tmp_path / name, **options)

    return save_as


def predict(command):
    return main(["predict", *command.split()])


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def read(path):
    return np.asarray(Image.open(path))


def test_folders_are_mirrored_and_the_masks_are_the_predictors(tmp_path, save, word):
    save("in/a.png", "in/deep/看板.BMP", "in/.hidden.png", "in/notes.dat", "named.dat", format="PNG")
    assert predict("in named.dat -o out --overlay --probability") == 0
    stems = "a", "deep/看板", "named"
    assert files(tmp_path / "out") == {
        f"{s}{kind}.png" for s in stems for kind in ("", ".overlay", ".probability")
    }
    expected = Predictor()(word)
    np.testing.assert_array_equal(read("out/deep/看板.png"), expected.mask)
    np.testing.assert_allclose(read("out/a.probability.png"), 255 * expected.probability, atol=1)
    np.testing.assert_array_equal((read("out/a.overlay.png") != word).any(axis=2), expected.mask > 0)


def test_a_picture_gives_its_mask_however_it_was_saved(tmp_path, save, word, lettering, iou):
    exif = Image.Exif()
    exif[0x0112] = 6
    save("in/turned.jpg", image=word.rotate(90, expand=True), exif=exif, quality=95)
    save("in/cmyk.jpg", image=word.convert("CMYK"), quality=95)
    save("in/deep.png", image=Image.fromarray(np.asarray(word.convert("L")).astype(np.uint16) * 257))
    save("in/web.webp", "in/palette.gif")
    truth = lettering((64, 192), "Exit", 48)[1]
    for name, level in (("dark", 0), ("light", 255)):
        rgba = np.dstack([np.full((64, 192, 3), level, np.uint8), truth * np.uint8(255)])
        save(f"in/{name}.png", image=Image.fromarray(rgba))
    assert predict("in -o out") == 0
    scores = {path.name: iou(read(path), truth) for path in (tmp_path / "out").iterdir()}
    assert len(scores) == 7
    assert min(scores.values()) > 0.88, scores


def test_every_page_gets_a_mask(tmp_path, save):
    save("scan.tif", save_all=True, append_images=[Image.new("RGB", (30, 20), "white")])
    assert predict("scan.tif -o out") == 0
    assert files(tmp_path / "out") == {"scan.page001.png", "scan.page002.png"}
    assert read("out/scan.page001.png").any()
    assert read("out/scan.page002.png").shape == (20, 30)


def test_bad_pictures_are_named_and_the_rest_are_done(tmp_path, save, capsys):
    save("in/good.jpg")
    whole = (tmp_path / "in/good.jpg").read_bytes()
    for name, data in dict(empty=b"", text=b"hello", cut=whole[: len(whole) // 2]).items():
        (tmp_path / f"in/{name}.jpg").write_bytes(data)
    assert predict("in absent.jpg -o out") == 1
    errors = capsys.readouterr().err
    assert all(f"{name}.jpg" in errors for name in ("empty", "text", "cut", "absent"))
    assert files(tmp_path / "out") == {"good.png"}


def test_pictures_with_one_stem_or_name_get_separate_masks(tmp_path, save):
    save("one/a.jpg", "one/a.png", "one/b.jpg", "two/b.jpg", "one/c.jpg", "one/c.overlay.jpg")
    assert predict("one two one/c.jpg -o out") == 0
    stems = "a.jpg", "a.png", "b.jpg", "b.jpg.2", "c", "c.overlay.jpg"
    assert files(tmp_path / "out") == {f"{stem}.png" for stem in stems}


@pytest.mark.parametrize("out", ["in", "in/masks"])
def test_inputs_survive_and_a_rerun_ignores_its_own_output(tmp_path, save, out):
    save("in/a.png", "in/b.jpg")
    original = (tmp_path / "in/a.png").read_bytes()
    assert predict(f"in -o {out} --overlay") == 0
    first = files(tmp_path)
    assert predict(f"in -o {out} --overlay") == 0
    assert files(tmp_path) == first
    assert len(first) == 6
    assert (tmp_path / "in/a.png").read_bytes() == original


def test_a_picture_beside_the_input_is_not_overwritten(tmp_path, save, word):
    save("a.jpg", "a.png")
    assert predict("a.jpg -o .") == 0
    np.testing.assert_array_equal(read("a.png"), word)
    assert read("a.jpg.png").any()


def test_the_command_prints_nothing_but_its_own_output():
    done = subprocess.run([sys.executable, "-m", "mmseg_eaformer", "--help"], capture_output=True, text=True)
    assert done.stdout.startswith("usage: eaformer")
    assert done.stderr == ""


def test_under_torchrun_a_bad_picture_stops_no_other_process(tmp_path, save):
    save(*(f"in/{index}.jpg" for index in range(1, 6)))
    (tmp_path / "in/0.jpg").touch()
    launcher = "-m torch.distributed.run --standalone --nproc-per-node 2 -m eaformer predict in -o out"
    assert subprocess.run([sys.executable, *launcher.split()], capture_output=True).returncode == 1
    assert files(tmp_path / "out") == {f"{index}.png" for index in range(1, 6)}


def run_without(packages, command):
    code = f"import sys; sys.modules.update(dict.fromkeys({packages})); import eaformer.__main__"
    return subprocess.run([sys.executable, "-c", code, *command.split()], capture_output=True, text=True)


def test_help_needs_no_other_package():
    assert run_without(["cv2", "numpy", "PIL", "torch", "tqdm"], "--help").stdout.startswith(
        "usage: eaformer"
    )


@pytest.mark.parametrize(
    ("packages", "command", "advice"),
    [
        (["torch", "mmseg"], "train data -o out", 'pip install ".[onedl]"'),
        (["cv2"], "predict a.png -o out", "pip install opencv-python-headless"),
    ],
)
def test_a_missing_package_is_met_with_what_to_install(packages, command, advice):
    done = run_without(packages, command)
    assert done.returncode == 1
    assert advice in done.stderr
    assert "Traceback" not in done.stderr
