import sys
from dataclasses import replace

import numpy as np
import pytest

from eaformer import InputError, Predictor
from eaformer.prediction import backend
from eaformer.prediction.weights import BUNDLED_WEIGHTS, read_weights


@pytest.fixture(scope="module")
def sign(lettering, photo):
    rgb = lettering((600, 700), "Fresh bread\nand coffee", 70)[0]
    rgb[300:, 100:612] = photo[100:400, :, ::-1]
    return rgb


@pytest.fixture(scope="module")
def without_graphs():
    return replace(read_weights(BUNDLED_WEIGHTS), graphs={})


def kind(predictor):
    return type(predictor.backend).__name__, predictor.backend.precision


def test_both_backends_compute_the_same(sign, without_graphs):
    by_onnx, by_torch = (Predictor(weights, "cpu", precision="fp32") for weights in (None, without_graphs))
    assert (kind(by_onnx), kind(by_torch)) == (("OnnxBackend", "fp32"), ("TorchBackend", "fp32"))
    for ours, theirs in zip(by_onnx.logits(sign), by_torch.logits(sign), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.02)


def test_int8_is_the_default_and_changes_little(sign, iou):
    assert kind(fast := Predictor(device="cpu")) == ("OnnxBackend", "int8")
    assert iou(fast(sign).mask, Predictor(device="cpu", precision="fp32")(sign).mask) > 0.98


def test_torch_serves_where_onnx_runtime_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert kind(Predictor(device="cpu"))[0] == "TorchBackend"


@pytest.mark.parametrize("has_driver", [False, True])
def test_torch_is_asked_for_a_gpu_only_where_there_is_a_driver(monkeypatch, has_driver):
    asked = []
    monkeypatch.setattr(backend, "_has_gpu_driver", lambda: has_driver)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(
        "mmseg_eaformer.deploy.torch_backend.choose_device", lambda name: asked.append(name) or 1 / 0
    )
    if has_driver:
        with pytest.raises(ZeroDivisionError):
            Predictor()
    else:
        assert Predictor().device == "cpu"
    assert asked == ["cuda"] * has_driver


@pytest.mark.parametrize("options", [dict(precision="bf16"), dict(device="cuda"), dict(weights="old")])
def test_what_needs_torch_says_what_to_install(monkeypatch, without_graphs, options):
    monkeypatch.setattr(backend, "_has_plugin", lambda: False)
    with pytest.raises(InputError, match=r"\[onedl\]"):
        Predictor(**options | ({"weights": without_graphs} if "weights" in options else {}))


def test_the_fingerprint_follows_the_tensors_and_options_but_not_the_path(tmp_path):
    (tmp_path / "copy.safetensors").write_bytes(BUNDLED_WEIGHTS.read_bytes())
    weights = read_weights(BUNDLED_WEIGHTS)
    weights.tensors["decode_head.conv_seg.bias"] += 1
    others = dict(weights=weights), dict(threshold=0.6), dict(dilate=1), dict(scale=1), dict(precision="fp32")
    plain = Predictor(device="cpu").fingerprint
    assert Predictor(tmp_path / "copy.safetensors", "cpu").fingerprint == plain
    assert len({plain, *(Predictor(device="cpu", **options).fingerprint for options in others)}) == 6
