import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from eaformer.cli import main
from eaformer.prediction.weights import BUNDLED_WEIGHTS
from mmseg_eaformer import InputError, Predictor
from mmseg_eaformer.deploy.graphs import with_graphs
from mmseg_eaformer.deploy.standalone import export_onnx
from mmseg_eaformer.deploy.weights import load_weights

pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

ALONE = """
import sys, numpy as np, onnxruntime
session = onnxruntime.InferenceSession("model.onnx")
assert [given.name for given in session.get_inputs()] == ["image"]
np.savez("out", *(session.run(None, {"image": rgb[None]})[0][0] for rgb in np.load("in.npz").values()))
assert "torch" not in sys.modules
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "model.onnx"
    assert main(["export", "-o", str(path)]) == 0
    return path


def test_the_bundled_weights_give_the_same_masks_under_onnx_runtime_alone(exported, tmp_path, lettering, iou):
    (tmp_path / "model.onnx").symlink_to(exported)
    shapes = (64, 256), (301, 333), (70, 2300), (1100, 90)
    pictures = [lettering(shape, ("Fresh bread " * 14 + "\n") * 30, 30)[0] for shape in shapes]
    np.savez(tmp_path / "in", *pictures, pictures[0][:1, :1])
    done = subprocess.run([sys.executable, "-c", ALONE], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    *results, dot = np.load(tmp_path / "out.npz").values()
    predictor = Predictor(device="cpu", scale=1, precision="fp32")
    assert dot.shape == (1, 1)
    for rgb, probability in zip(pictures, results, strict=True):
        assert iou(probability > 0.5, predictor(rgb).mask) > 0.995


def test_the_exported_file_gives_the_predictor_the_same_results(exported, lettering):
    rgb = lettering((600, 700), "Fresh bread\nand coffee", 60)[0]
    np.testing.assert_array_equal(Predictor(exported, "cpu")(rgb).logits, Predictor(device="cpu")(rgb).logits)
    assert load_weights(exported).state_dict().keys() == load_weights(BUNDLED_WEIGHTS).state_dict().keys()


def test_other_onnx_files_are_not_taken_for_weights(exported, dbnet, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(exported.read_bytes()[:100_000])
    for path in (tmp_path / "cut.onnx", dbnet):
        with pytest.raises(InputError, match="eaformer export"):
            Predictor(path)


@pytest.mark.parametrize("name", ["eaformer_textseg", "ablations/neither", "parts/learned_edges"])
def test_the_papers_model_gives_the_same_probabilities(build_weights, tmp_path, photo, name):
    weights = build_weights(name)
    export_onnx(with_graphs(weights), path := tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(str(path))
    by_torch, by_onnx = Predictor(weights, "cpu", precision="fp32"), Predictor(path, "cpu")
    assert (type(by_torch.backend).__name__, type(by_onnx.backend).__name__) == (
        "TorchBackend",
        "OnnxBackend",
    )
    for rgb in (photo[100:297, 150:281].copy(), photo[200:232, 200:232].copy()):
        expected = by_torch(rgb).probability
        assert np.ptp(expected) > 0.01
        np.testing.assert_allclose(by_onnx(rgb).probability, expected, atol=5e-4)
        np.testing.assert_allclose(session.run(None, {"image": rgb[None]})[0][0], expected, atol=5e-3)
    assert str(Path(torch.__file__).parent).encode() not in path.read_bytes()


def test_a_dbnet_is_not_frozen_into_the_graph(build_weights, tmp_path):
    with pytest.raises(InputError, match="DBNet"):
        export_onnx(
            build_weights("parts/dbnet_detector", **{"neck.detector.onnx_file": None}), tmp_path / "a.onnx"
        )


def test_a_missing_package_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert main(["export", "-o", str(tmp_path / "model.onnx")]) == 1
    assert "pip install onnx" in capsys.readouterr().err
