import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main
from eaformer.synthesis import SceneGenerator, sample_seed

pytestmark = pytest.mark.usefixtures("bare_machine")


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_writes_the_generators_scenes_as_a_folder_data_set(tmp_path):
    root = tmp_path / "données"
    assert main(["synth", "-o", str(root), "-n", "20", "--size", "64", "96", "--seed", "4"]) == 0
    assert len(contents(root)) == 60
    generator = SceneGenerator((64, 96))
    for index in range(20):
        split, stem = root / ("train" if index < 18 else "val"), f"{index:07d}"
        scene = generator.generate(sample_seed(4, index))
        assert np.array_equal(Image.open(split / "images" / f"{stem}.png"), scene.image)
        assert np.array_equal(Image.open(split / "masks" / f"{stem}.png"), scene.mask * 255)
        assert len((split / "polygons" / f"{stem}.txt").read_bytes().splitlines()) == len(scene.regions)


def test_a_tiny_set_has_a_validation_picture_and_is_never_overwritten(tmp_path, capsys):
    command = ["synth", "-o", str(tmp_path), "-n", "2", "--size", "32"]
    assert main(command) == 0
    assert "1 training and 1 validation" in capsys.readouterr().out
    before = contents(tmp_path)
    assert main([*command, "--seed", "1"]) == 1
    assert "already holds files" in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["-n", "0"], "1 or more"), (["--size", "2"], "size"), (["--size", "32", "32", "3"], "--size")],
)
def test_bad_options_write_nothing(tmp_path, capsys, options, cause):
    assert main(["synth", "-o", str(tmp_path / "out"), "-n", "3", *options]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_damaged_background_is_named(tmp_path, capsys):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    assert main(["synth", "-o", str(tmp_path / "out"), "-n", "20", "--backgrounds", str(tmp_path)]) == 1
    assert "broken.jpg" in capsys.readouterr().err


def test_without_matplotlib_it_says_what_to_install(tmp_path):
    program = "import sys; sys.modules['matplotlib'] = None; from eaformer.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "synth", "-o", str(tmp_path), "-n", "2"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "matplotlib" in result.stderr and "install" in result.stderr and "Traceback" not in result.stderr
