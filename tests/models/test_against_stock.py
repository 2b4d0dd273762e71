import pytest
import torch
from mmseg.models import MixVisionTransformer, SegformerHead

from mmseg_eaformer.models import EAFormerHead, EdgeGuidedMiT

WIDTHS = [32, 64, 160, 256]


def shaken(module):
    """Zero biases and fresh statistics would hide mistakes."""
    with torch.no_grad():
        for tensor in module.state_dict().values():
            if tensor.is_floating_point() and tensor.ndim == 1:
                tensor += 0.2 * torch.rand_like(tensor)
    return module


@pytest.fixture
def stock_mit():
    return shaken(MixVisionTransformer(embed_dims=32, num_layers=[2, 2, 2, 2], num_heads=[1, 2, 5, 8])).eval()


# The large size takes the paths that work in pieces.
@pytest.mark.parametrize("shape", [(2, 3, 64, 64), (1, 3, 67, 101), (1, 3, 576, 544)])
def test_backbone_without_fusion_equals_stock(stock_mit, shape):
    ours = EdgeGuidedMiT("b0", fusion_stage=None).eval()
    ours.load_state_dict(stock_mit.state_dict())
    x = torch.randn(shape)
    with torch.no_grad():
        torch.testing.assert_close(ours(x), stock_mit(x), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("with_cp", [False, True])
def test_backbone_gradients_equal_stock(stock_mit, with_cp):
    ours = EdgeGuidedMiT("b0", fusion_stage=None, with_cp=with_cp)
    ours.load_state_dict(stock_mit.state_dict())
    x = torch.randn(2, 3, 64, 96)
    for model in (ours, stock_mit):
        sum(level.sin().mean() for level in model(x)).backward()
    gradients = [{name: p.grad for name, p in model.named_parameters()} for model in (ours, stock_mit)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("options", [{}, dict(fusion_stage=3), dict(fusion_stage=None, edge_channel=True)])
def test_pretrained_mit_starts_undisturbed(stock_mit, tmp_path, options):
    torch.save(stock_mit.state_dict(), tmp_path / "mit.pth")
    init_cfg = dict(type="Pretrained", checkpoint=str(tmp_path / "mit.pth"))
    ours = EdgeGuidedMiT("b0", init_cfg=init_cfg, **options).eval()
    ours.init_weights()
    x = torch.randn(1, 3, 64, 64)
    torch.testing.assert_close(ours(x, torch.rand(1, 1, 64, 64)), stock_mit(x), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("norm_cfg", [dict(type="BN"), dict(type="GN", num_groups=4), None])
@pytest.mark.parametrize("heights", [(72, 36, 18, 9), (67, 34, 17, 9)])
def test_head_equals_stock(heights, norm_cfg, training):
    options = dict(in_channels=WIDTHS, channels=32, num_classes=2, norm_cfg=norm_cfg, dropout_ratio=0)
    stock = shaken(SegformerHead(in_index=[0, 1, 2, 3], out_channels=2, **options)).train(training)
    ours = EAFormerHead(**options).train(training)
    ours.load_state_dict(stock.state_dict())
    levels = [
        torch.randn(2, width, height, height // 2) for width, height in zip(WIDTHS, heights, strict=True)
    ]
    with torch.set_grad_enabled(training):
        torch.testing.assert_close(ours(levels), stock(levels), atol=1e-4, rtol=1e-4)
