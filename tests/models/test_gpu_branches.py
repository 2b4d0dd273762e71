"""The branches that only a GPU takes, run without one."""

import pytest
import torch
import torch.nn.functional as F
from mmengine import Config
from mmengine.optim import build_optim_wrapper

from mmseg_eaformer import config_path
from mmseg_eaformer.models.precision import has_fast_bf16

MODELS = ["eaformer_b0_textseg", "eaformer_folder", "ablations/filtering_only", "parts/learned_edges"]


@pytest.fixture
def take_gpu_branches(monkeypatch):
    attention = F.scaled_dot_product_attention

    def fused_attention(query, key, value, mask=None):
        """Given anything else, CUDA falls back on a kernel that keeps every score in memory."""
        for tensor in (query, key, value):
            assert (tensor.ndim, tensor.stride(-1), tensor.shape[-1] % 8) == (4, 1, 0)
            assert tensor.dtype == query.dtype
        assert mask is None or (mask.dtype == query.dtype and mask.stride(-1) == 1)
        return attention(query, key, value, mask)

    def switch():
        monkeypatch.setattr(torch.Tensor, "is_cpu", property(lambda tensor: False), raising=False)
        monkeypatch.setattr(F, "scaled_dot_product_attention", fused_attention)

    return switch


@pytest.fixture
def batch(make_batch, photo):
    return make_batch(photo[180:244, 200:264], photo[300:350, 230:290])


def backward(model, batch):
    model.zero_grad()
    loss = model.parse_losses(model(**model.data_preprocessor(batch, training=True), mode="loss"))[0]
    loss.backward()
    return loss


@pytest.mark.parametrize("name", MODELS)
def test_they_give_the_cpus_loss_gradients_and_logits(
    build_model, batch, make_batch, photo, name, take_gpu_branches
):
    model = build_model(name).eval()
    with torch.no_grad():  # the fusion starts at zero, which would hide it
        for weight in model.parameters():
            weight += 0.02 * torch.randn_like(weight)

    def results():
        loss = backward(model, batch)
        with torch.no_grad():
            logits = model.test_step(make_batch(photo[150:220, 200:300]))[0].seg_logits.data
            of_a_bare_tensor = model(model.data_preprocessor(make_batch(photo[150:214, 200:264]))["inputs"])
        return loss, logits, of_a_bare_tensor, [weight.grad for weight in model.parameters()]

    on_a_cpu = results()
    take_gpu_branches()
    torch.testing.assert_close(results(), on_a_cpu, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", MODELS)
def test_gradients_lie_as_fused_adamw_and_ddp_demand(build_model, batch, name, precision, take_gpu_branches):
    if precision == "bf16" and not has_fast_bf16(torch.device("cpu")):
        pytest.skip("needs bfloat16 on the CPU")
    model = build_model(name, train_cfg=dict(precision=precision))
    build_optim_wrapper(model, Config.fromfile(config_path(name)).optim_wrapper)
    take_gpu_branches()
    backward(model, batch)
    for key, weight in model.named_parameters():
        assert (weight.grad.stride(), weight.grad.dtype) == (weight.stride(), torch.float32), key


@pytest.mark.parametrize("name", MODELS[:2])
def test_a_training_pass_never_reads_a_value_back_or_mixes_devices(build_model, batch, name):
    """Tensors on the meta device have no values, and refuse to meet those of the CPU."""
    model = build_model(name).to("meta")
    backward(model, batch)
    assert all(weight.grad.is_meta for weight in model.parameters())
    assert model(torch.empty(2, 3, 64, 64, device="meta")).is_meta


@pytest.mark.parametrize("capability, expected", [((7, 5), False), ((8, 0), True)])
def test_bfloat16_is_chosen_from_ampere_on(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert has_fast_bf16.__wrapped__(torch.device("cuda")) is expected
