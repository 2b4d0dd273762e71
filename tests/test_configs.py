import re
from pathlib import Path

import mmseg
import pytest
from mmengine import Config
from mmseg.registry import DATASETS, MODELS

from eaformer.cli import main
from mmseg_eaformer import InputError, config_path
from mmseg_eaformer.config_files import CONFIG_DIR

BENCHMARKS = ["textseg", "bts", "totaltext", "icdar13", "cocots", "mlts", "hiertext"]


@pytest.mark.parametrize("name", [*BENCHMARKS, "cocots_reannotated", "mlts_reannotated", "folder"])
def test_every_split_looks_in_eaformer_data_and_says_so(name, tmp_path, monkeypatch):
    monkeypatch.setenv("EAFORMER_DATA", str(tmp_path / "absent"))
    config = Config.fromfile(config_path(f"eaformer_{name}"))
    for loader in (config.train_dataloader, config.val_dataloader, config.test_dataloader):
        with pytest.raises(InputError, match=r"absent does not exist.*EAFORMER_DATA"):
            DATASETS.build(loader.dataset)
    assert config.train_dataloader.dataset.split == "train" != config.test_dataloader.dataset.split


# SegFormer's encoders as mmseg builds them, in millions of parameters.
@pytest.mark.parametrize("arch, millions", dict(b0=3.3, b1=13.2, b2=24.2, b3=44.1, b4=60.8).items())
def test_smaller_sizes_name_their_own_weights_and_widths(arch, millions):
    model = Config.fromfile(config_path(f"eaformer_{arch}_textseg")).model
    backbone = MODELS.build(model.backbone)
    assert f"/mit_{arch}_" in model.backbone.init_cfg.checkpoint
    assert [stage[2].normalized_shape[0] for stage in backbone.layers] == model.decode_head.in_channels
    assert sum(p.numel() for p in backbone.layers.parameters()) / 1e6 == pytest.approx(millions, abs=0.1)


@pytest.mark.parametrize("arch", ["b0", "b3"])
def test_one_variable_chooses_the_size_on_any_benchmark(arch, monkeypatch):
    expected = Config.fromfile(config_path(f"eaformer_{arch}_textseg")).model
    fixed = Config.fromfile(config_path("eaformer_b1_textseg")).model
    monkeypatch.setenv("EAFORMER_SIZE", arch.upper())
    assert Config.fromfile(config_path("eaformer_totaltext")).model == expected
    assert Config.fromfile(config_path("segformer_bts")).model.backbone.arch == arch
    assert Config.fromfile(config_path("eaformer_b1_textseg")).model == fixed
    monkeypatch.setenv("EAFORMER_SIZE", "b6")
    with pytest.raises(AssertionError, match="EAFORMER_SIZE must be one of b0"):
        Config.fromfile(config_path("eaformer_bts"))


@pytest.mark.parametrize("name", [*BENCHMARKS, "cocots_reannotated", "mlts_reannotated"])
def test_a_baseline_differs_only_in_the_model_and_no_run_chooses_by_its_test_set(name):
    ours, baseline = (Config.fromfile(config_path(f"{kind}_{name}")) for kind in ("eaformer", "segformer"))
    assert {key for key in {*ours, *baseline} if ours[key] != baseline[key]} == {"model"}
    assert (baseline.model.neck, baseline.model.backbone.fusion_stage) == (None, None)
    has_own_validation = ours.val_dataloader.dataset.split != ours.test_dataloader.dataset.split
    assert bool(ours.default_hooks.checkpoint.save_best) == has_own_validation


def test_the_baseline_has_the_weights_of_mmsegs_segformer(monkeypatch):
    monkeypatch.setenv("EAFORMER_SIZE", "b0")
    stock = Config.fromfile(
        next(Path(mmseg.__file__).parent.glob(".mim/configs/segformer/*mit-b0_*ade20k*.py"))
    )
    stock.model.decode_head.num_classes = 2
    ours, theirs = (
        {name: tensor.shape for name, tensor in MODELS.build(config.model).state_dict().items()}
        for config in (Config.fromfile(config_path("segformer_textseg")), stock)
    )
    assert ours == theirs


def test_the_documented_options_for_one_card_keep_the_recipes_updates():
    manual = (Path(__file__).parents[1] / "docs/training.md").read_text(encoding="utf-8")
    command = re.findall(r"optim_wrapper.accumulative_counts=.*?```", manual, re.DOTALL)[0]
    recipe, one_card = (Config.fromfile(config_path("eaformer_textseg")) for _ in range(2))
    one_card.merge_from_dict({key: int(value) for key, value in re.findall(r"([\w.]+)=(\d+)", command)})
    assert one_card.optim_wrapper.accumulative_counts * one_card.train_dataloader.batch_size == 32
    assert one_card.train_cfg.max_iters == 8 * recipe.train_cfg.max_iters
    assert one_card.param_scheduler[0].warmup_iters == 8 * recipe.param_scheduler[0].warmup_iters
    assert one_card.default_hooks.checkpoint.interval % 8 == 0  # no checkpoint holds a half-summed gradient


def test_generated_validation_pictures_are_real_files_made_once(tmp_path, monkeypatch):
    monkeypatch.setenv("EAFORMER_DATA", str(tmp_path))
    settings = Config.fromfile(config_path("eaformer_synthetic")).val_dataloader.dataset
    assert DATASETS.build({**settings, "length": 3})[2]["data_samples"].img_path.startswith(str(tmp_path))
    assert len(DATASETS.build({**settings, "length": 5})) == 3


def test_the_documented_change_turns_a_segformer_config_into_an_eaformer(tmp_path):
    stock = next(Path(mmseg.__file__).parent.glob(".mim/configs/segformer/*mit-b2_*ade20k-512x512.py"))
    manual = (Path(__file__).parents[1] / "docs/training.md").read_text(encoding="utf-8")
    change = re.findall(r'```python\n(_base_ = "my_segformer_b2.py".*?)```', manual, re.DOTALL)[0]
    (tmp_path / "changed.py").write_text(change.replace("my_segformer_b2.py", stock.as_posix()))
    segformer = Config.fromfile(stock).model
    segformer.decode_head.num_classes = 2
    eaformer = MODELS.build(Config.fromfile(tmp_path / "changed.py").model)
    missing, unexpected = eaformer.load_state_dict(MODELS.build(segformer).state_dict(), strict=False)
    assert unexpected == []
    assert {name.split(".")[1] for name in missing} == {"detector", "fusion"}


def test_an_unknown_config_lists_the_known_ones():
    with pytest.raises(InputError, match="eaformer_textseg"):
        config_path("eaformer_texseg")


def test_copied_configs_load_and_edits_to_them_are_never_overwritten(tmp_path, capsys):
    assert main(["configs", "-o", str(tmp_path)]) == 0
    assert len(list(tmp_path.rglob("*.py"))) == len(list(CONFIG_DIR.rglob("*.py")))
    assert Config.fromfile(tmp_path / "ablations/lambda_5.py").model.loss_area.loss_weight == 5
    (tmp_path / "eaformer_bts.py").write_text("mine = 1")
    assert main(["configs", "-o", str(tmp_path)]) == 1
    assert "eaformer_bts.py differs" in capsys.readouterr().err
    assert (tmp_path / "eaformer_bts.py").read_text() == "mine = 1"
