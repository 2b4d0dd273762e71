import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.model import revert_sync_batchnorm
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS

from mmseg_eaformer import InputError, config_path
from mmseg_eaformer.config_files import CONFIG_DIR

VARIANTS = [
    "eaformer_b0_textseg",
    "eaformer_folder",
    *sorted(f"ablations/{path.stem}" for path in CONFIG_DIR.glob("ablations/*.py")),
]
RESNET = dict(type="ResNet", depth=18, stem_channels=4, base_channels=4)
FCN = dict(type="FCNHead", in_channels=16, in_index=1, channels=8, num_classes=2, out_channels=2)


@pytest.fixture
def batch(make_batch, photo):
    return make_batch(photo[180:244, 200:264], photo[300:350, 230:290])


def losses_of(model, batch):
    return model(**model.data_preprocessor(batch, training=True), mode="loss")


def step(model, batch):
    model.parse_losses(losses_of(model, batch))[0].backward()
    torch.optim.AdamW(model.parameters(), lr=1e-2).step()
    model.zero_grad()


def without_gradient(module):
    return [
        name
        for name, parameter in module.named_parameters()
        if parameter.requires_grad and parameter.grad is None
    ]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_trains_all_its_parameters_and_predicts(build_model, batch, make_batch, photo, name):
    model = build_model(name)
    model.parse_losses(losses_of(model, batch))[0].backward()
    assert without_gradient(model) == []
    for height, width in [(1, 1), (20, 75)]:
        result = model.eval().test_step(make_batch(photo[:height, :width]))[0]
        assert result.pred_sem_seg.shape == (height, width)
        assert result.seg_logits.data.isfinite().all()


@pytest.mark.parametrize("name", ["eaformer_b0_textseg", "eaformer_folder", "ablations/filtering_only"])
def test_after_one_step_the_mask_loss_alone_reaches_every_weight(build_model, batch, name):
    model = build_model(name)
    step(model, batch)
    losses_of(model, batch)["decode.loss_mask"].backward()
    assert without_gradient(model) == []
    assert [name for name, p in model.named_parameters() if p.ndim > 1 and not p.grad.any()] == []


def test_lambda_scales_the_area_loss(build_model, batch):
    model, weighted = build_model(), build_model("ablations/lambda_5")
    weighted.load_state_dict(model.state_dict())
    torch.testing.assert_close(
        *(k * losses_of(m, batch)["neck.loss_area"] for k, m in ((5, model), (1, weighted)))
    )


@pytest.mark.parametrize("precision", ["fp32", "auto"])
@pytest.mark.parametrize("label", [0, 1, 255])
@pytest.mark.parametrize("name", ["eaformer_b0_textseg", "eaformer_folder"])
def test_uniform_batches_give_finite_losses_and_gradients(build_model, make_batch, name, label, precision):
    model = build_model(name, train_cfg=dict(precision=precision))
    batch = make_batch(*np.zeros((2, 64, 64, 3), np.uint8), masks=list(np.full((2, 64, 64), label, np.uint8)))
    loss = model.parse_losses(losses_of(model, batch))[0]
    loss.backward()
    assert loss == 0 if label == 255 else 0 < loss < 100
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_stock_pipeline_gets_the_same_area_loss(build_model, batch, make_batch, photo):
    model = build_model()
    bare = make_batch(photo[180:244, 200:264], photo[300:350, 230:290])
    for sample in bare["data_samples"]:
        del sample.gt_area
    torch.testing.assert_close(losses_of(model, bare), losses_of(model, batch))


def test_masks_of_0_and_255_from_a_stock_data_set_stop_training(build_model, make_batch, photo):
    batch = make_batch(*[photo[:64, :64]] * 32, masks=[np.eye(64, dtype=np.uint8) * 255] * 32)
    for sample in batch["data_samples"]:
        del sample.gt_area
    with pytest.raises(InputError, match="TextFolderDataset"):
        losses_of(build_model(), batch)


@pytest.mark.parametrize(
    "parts",
    [
        dict(decode_head=dict(_delete_=True, **FCN), auxiliary_head=FCN),
        dict(
            backbone=dict(_delete_=True, **RESNET), decode_head=dict(in_channels=[4, 8, 16, 32], refine=True)
        ),
        dict(type="EncoderDecoder", neck=None, backbone=dict(fusion_stage=None)),
        dict(neck=dict(detector=dict(body=RESNET, in_channels=[4, 8, 16, 32], shrink=1))),
    ],
    ids=["stock heads", "stock backbone", "stock segmentor", "another detector"],
)
def test_parts_mix_with_stock_ones(build_model, batch, make_batch, photo, parts):
    model = build_model(**parts)
    before = model.parse_losses(losses_of(model, batch))[0]
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-3)
    for _ in range(5):
        optimiser.zero_grad()
        after = model.parse_losses(losses_of(model, batch))[0]
        after.backward()
        optimiser.step()
    assert after < before
    assert model.eval().test_step(make_batch(photo[:70, :45]))[0].pred_sem_seg.shape == (70, 45)


@pytest.mark.parametrize(
    "parts",
    [
        dict(type="EncoderDecoder", neck=None),
        dict(type="EncoderDecoder", backbone=dict(fusion_stage=None)),
        dict(
            type="EncoderDecoder", neck=None, backbone=dict(fusion_stage=None), decode_head=dict(refine=True)
        ),
        dict(neck=None),
    ],
)
def test_a_part_that_needs_edges_never_runs_without(build_model, batch, parts):
    with pytest.raises(ValueError, match="type='EAFormer'"):
        losses_of(build_model(**parts), batch)


@pytest.mark.parametrize("test_cfg", [dict(mode="whole"), dict(crop_size=(64, 96), stride=(48, 40))])
def test_windows_and_results_equal_those_of_the_stock_segmentor(build_model, make_batch, photo, test_cfg):
    ours = build_model("ablations/neither", test_cfg=test_cfg).eval()
    stock = build_model("ablations/neither", test_cfg=test_cfg, type="EncoderDecoder").eval()
    assert type(stock) is EncoderDecoder
    stock.load_state_dict(ours.state_dict())
    results = []
    for model in (ours, stock):
        batch = make_batch(photo[:160, :224])
        batch["data_samples"][0].set_metainfo(dict(ori_shape=(200, 280)))
        results.append(model.test_step(batch)[0])
    torch.testing.assert_close(results[0].seg_logits.data, results[1].seg_logits.data)
    assert torch.equal(results[0].pred_sem_seg.data, results[0].seg_logits.data.argmax(0, keepdim=True))


def test_sizes_of_the_papers_model_and_the_small_one():
    def millions(name):
        model = revert_sync_batchnorm(MODELS.build(Config.fromfile(config_path(name)).model))
        return sum(parameter.numel() for parameter in model.parameters()) / 1e6

    assert millions("eaformer_textseg") == pytest.approx(92, abs=1.5)
    assert millions("eaformer_folder") < 8


@pytest.mark.parametrize(
    "name, option, file",
    [
        ("eaformer_b0_textseg", "backbone.init_cfg", "absent.pth"),
        ("eaformer_folder", "neck.detector.body.init_cfg", "absent.safetensors"),
    ],
)
def test_weights_that_cannot_be_had_say_what_to_do(build_model, tmp_path, name, option, file):
    with pytest.raises(InputError, match=f"{file}.*--cfg-options model.{option}=None"):
        build_model(name, **{option: dict(_delete_=True, type="Pretrained", checkpoint=str(tmp_path / file))})


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["eaformer_b0_textseg", "eaformer_folder"])
def test_a_gpu_agrees_with_the_cpu_and_never_waits_for_the_host(build_model, batch, make_batch, photo, name):
    model = build_model(name, train_cfg=dict(precision="auto")).eval()
    on_cpu = model.test_step(make_batch(photo[:128, 200:328]))[0].seg_logits.data
    on_gpu = model.cuda().test_step(make_batch(photo[:128, 200:328]))[0].seg_logits.data
    torch.testing.assert_close(on_gpu.cpu(), on_cpu, atol=0.05, rtol=0.05)
    data = model.train().data_preprocessor(batch, training=True)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = model(**data, mode="loss")
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(loss.isfinite() for loss in losses.values())
