"""The commands run with a stand-in for the network, so that these tests are about files, and quick."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def network(monkeypatch):
    """Marks dark pixels. ``calls`` lists each call's shape and threads, and ``before`` runs ahead of it."""
    seen = SimpleNamespace(calls=[], before=lambda rgb: None)

    class DarkPixels:
        def __init__(self, *options, threads):
            self.fingerprint, self.threads = repr(options), threads

        def __call__(self, rgb):
            seen.calls.append((rgb.shape[:2], self.threads))
            seen.before(rgb)
            mask = (rgb[..., 0] < 128) * np.uint8(255)
            return SimpleNamespace(mask=mask, probability=mask / 255, words=[])

    monkeypatch.setattr("eaformer.cli.predict.Predictor", DarkPixels)
    return seen


@pytest.fixture
def predict():
    return lambda command: main(["predict", *command.split()])


@pytest.fixture
def save():
    """Writes a white picture whose first ``dark`` columns are black."""

    def write(*names, dark=8, size=(32, 16), pages=1, **options):
        image = Image.new("RGB", size, "white")
        image.paste(0, (0, 0, dark, size[1]))
        if pages > 1:
            options |= dict(save_all=True, append_images=[image.copy() for _ in range(pages - 1)])
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            image.save(name, **options)

    return write


@pytest.fixture
def contents():
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }
