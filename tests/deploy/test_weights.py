import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from eaformer.cli import main
from eaformer.prediction.weights import BUNDLED_WEIGHTS
from mmseg_eaformer import InputError, Predictor, config_path
from mmseg_eaformer.deploy.weights import load_weights, save_weights, weights_of_checkpoint


def export_weights(config, checkpoint, out):
    save_weights(weights_of_checkpoint(config, checkpoint), out)


@pytest.fixture
def rewritten(tmp_path):
    """The bundled file, after a change to its description, header or tensors."""

    def rewrite(change):
        with safe_open(BUNDLED_WEIGHTS, "pt") as file:
            header = file.metadata()
        model, tensors = json.loads(header.pop("model")), load_file(BUNDLED_WEIGHTS)
        change(model, header, tensors)
        save_file(tensors, tmp_path / "changed.safetensors", {"model": json.dumps(model), **header})
        return tmp_path / "changed.safetensors"

    return rewrite


def test_an_exported_checkpoint_gives_the_same_logits(build_model, tmp_path):
    model = build_model("eaformer_folder").eval()
    torch.save({"state_dict": model.state_dict()}, tmp_path / "iter_1.pth")
    export_weights(config_path("eaformer_folder"), tmp_path / "iter_1.pth", tmp_path / "model.safetensors")
    inputs = torch.randn(1, 3, 64, 96)
    expected, loaded = model(inputs), load_weights(tmp_path / "model.safetensors")(inputs)
    assert (loaded - expected).norm() < 0.01 * expected.norm()


def test_a_checkpoint_of_another_model_is_not_exported(build_model, tmp_path):
    torch.save(build_model().state_dict(), tmp_path / "other.pth")
    with pytest.raises(InputError, match="do not fit"):
        export_weights(config_path("eaformer_folder"), tmp_path / "other.pth", tmp_path / "model.safetensors")
    assert not (tmp_path / "model.safetensors").exists()


def test_a_description_cannot_call_anything(rewritten, tmp_path):
    call = dict(type="os.makedirs", name=str(tmp_path / "called"))
    with pytest.raises(InputError, match=r"os\.makedirs"):
        load_weights(rewritten(lambda model, header, tensors: model["neck"].update(edge_operator=call)))
    assert not (tmp_path / "called").exists()


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda model, header, tensors: model["backbone"].update(_scope_="mmdet"), "_scope_"),
        (lambda model, header, tensors: model["backbone"].update(channels=10**9), "limit"),
        (lambda model, header, tensors: model["backbone"].update(colour="red"), "colour"),
        (lambda model, header, tensors: header.update(format_version="3"), "Upgrade"),
        (lambda model, header, tensors: header.clear(), "does not describe"),
        (lambda model, header, tensors: header.update(model="{"), "cannot be loaded"),
        (lambda model, header, tensors: tensors.pop("decode_head.conv_seg.bias"), "conv_seg.bias"),
        (lambda model, header, tensors: tensors["decode_head.conv_seg.bias"].fill_(torch.nan), "not finite"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(rewritten, change, cause):
    with pytest.raises(InputError, match=cause):
        load_weights(rewritten(change))


def test_checkpoints_and_cut_files_are_not_loaded(tmp_path):
    torch.save({}, tmp_path / "iter_1.pth")
    (tmp_path / "cut.safetensors").write_bytes(BUNDLED_WEIGHTS.read_bytes()[:100_000])
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="eaformer export"):
            load_weights(path)


@pytest.mark.parametrize(
    "backbone", [dict(embed_dims=8192, mlp_ratio=8192), dict(num_layers=[8192] * 4)], ids=["wide", "deep"]
)
def test_a_tiny_file_cannot_ask_for_gigabytes(tmp_path, backbone):
    model = dict(
        type="EAFormer",
        backbone=dict(type="EdgeGuidedMiT", **backbone),
        decode_head=dict(type="EAFormerHead"),
    )
    save_file(
        {"a": torch.zeros(1)},
        tmp_path / "tiny.safetensors",
        {"format_version": "1", "model": json.dumps(model)},
    )
    with pytest.raises(InputError, match="do not fit"):  # the wide one would take terabytes
        load_weights(tmp_path / "tiny.safetensors")


def test_a_file_of_format_1_gives_what_its_release_gave():
    """Release 069b0c7 wrote the file, a sliver of its small model with random weights, and the logits."""
    folder = Path(__file__).parent / "format_1"
    y, x = np.indices((250, 330))
    rgb = np.stack([(x // 9 + y // 13) % 2 * 200, (x * 3 + y) % 256, (x * y // 40) % 256], -1).astype(
        np.uint8
    )
    logits = Predictor(folder / "tiny.safetensors", "cpu", precision="fp32")(rgb).logits
    np.testing.assert_allclose(logits[::5, ::5], np.load(folder / "logits.npy"), atol=2e-3)


def test_export_replaces_only_the_same_weights(tmp_path, capsys):
    tuned = Path(shutil.copy(Path(__file__).parent / "format_1/tiny.safetensors", tmp_path))
    before = tuned.read_bytes()
    assert main(["export", "-o", str(tuned)]) == 1
    assert "--overwrite" in capsys.readouterr().err and tuned.read_bytes() == before
    assert main(["export", "-o", str(tuned), "--overwrite"]) == main(["export", "-o", str(tuned)]) == 0
