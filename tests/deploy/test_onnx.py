import subprocess
import sys

import numpy as np
import pytest
import torch

from eaformer.cli import main
from mmseg_eaformer import InputError, Predictor
from mmseg_eaformer.deploy.onnx_export import export_onnx

pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

ALONE = """
import sys, numpy as np, onnxruntime
session = onnxruntime.InferenceSession("model.onnx")
assert [given.name for given in session.get_inputs()] == ["image"]
np.savez("out", *(session.run(None, {"image": rgb[None]})[0][0] for rgb in np.load("in.npz").values()))
assert "torch" not in sys.modules
"""


def test_the_bundled_weights_give_the_same_masks_under_onnx_runtime_alone(tmp_path, lettering, iou):
    assert main(["export", "-o", str(tmp_path / "model.onnx")]) == 0
    shapes = (64, 256), (301, 333), (70, 2300), (1100, 90)
    pictures = [lettering(shape, ("Fresh bread " * 14 + "\n") * 30, 30)[0] for shape in shapes]
    np.savez(tmp_path / "in", *pictures, pictures[0][:1, :1])
    done = subprocess.run([sys.executable, "-c", ALONE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *results, dot = np.load(tmp_path / "out.npz").values()
    predictor = Predictor(device="cpu", scale=1, precision="fp32")
    assert dot.shape == (1, 1)
    for rgb, probability in zip(pictures, results, strict=True):
        assert iou(probability > 0.5, predictor(rgb).mask) > 0.995


@pytest.mark.parametrize("name", ["eaformer_textseg", "ablations/neither", "parts/learned_edges"])
def test_the_papers_model_gives_the_same_probabilities(build_model, tmp_path, photo, name):
    model = build_model(name).eval()
    with torch.no_grad():
        for parameter in model.parameters():  # the fusion starts at zero, which would hide the edges
            parameter.add_(0.1 * torch.randn_like(parameter))
    export_onnx(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(str(tmp_path / "model.onnx"))
    for rgb in (photo[100:297, 150:281].copy(), photo[200:264, 200:232].copy()):
        expected = Predictor(model, "cpu", scale=1, precision="fp32")(rgb).probability
        assert np.ptp(expected) > 0.01
        np.testing.assert_allclose(session.run(None, {"image": rgb[None]})[0][0], expected, atol=5e-4)


def test_a_dbnet_is_not_frozen_into_the_graph(build_model, tmp_path):
    with pytest.raises(InputError, match="DBNet"):
        export_onnx(
            build_model("parts/dbnet_detector", **{"neck.detector.onnx_file": None}), tmp_path / "a.onnx"
        )


def test_a_missing_package_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert main(["export", "-o", str(tmp_path / "model.onnx")]) == 1
    assert "pip install onnx" in capsys.readouterr().err
