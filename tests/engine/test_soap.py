import copy

import pytest
import torch

from mmseg_eaformer.engine import Soap


def fit(optimizer, weight, inputs, targets, steps):
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / steps)
        optimizer.zero_grad()
        loss = (inputs @ weight.flatten(1).T - targets).square().mean()
        loss.backward()
        optimizer.step()
    return loss.item()


def test_on_a_vector_it_is_adamw():
    weights = [torch.ones(5, requires_grad=True) for _ in range(2)]
    settings = dict(lr=0.1, betas=(0.9, 0.99), weight_decay=0.1)
    optimizers = Soap(weights[:1], **settings), torch.optim.AdamW(weights[1:], **settings)
    for gradient in torch.randn(20, 5):
        for weight, optimizer in zip(weights, optimizers, strict=True):
            weight.grad = gradient
            optimizer.step()
    torch.testing.assert_close(*weights)


def test_it_beats_adamw_where_inputs_are_correlated():
    rotation = torch.linalg.qr(torch.randn(32, 32))[0]
    inputs = torch.randn(256, 32) * torch.logspace(1, -1.5, 32) @ rotation
    targets = inputs @ torch.randn(32, 16) / 10
    losses = []
    for kind in (Soap, torch.optim.AdamW):
        weight = torch.zeros(16, 32, requires_grad=True)
        losses.append(fit(kind([weight], weight_decay=0), weight, inputs, targets, 200))
    assert losses[0] < losses[1] / 4


@pytest.mark.parametrize("shape", [(16, 80, 3, 3), (16, 3, 7, 7), (32, 1, 3, 3)])
def test_a_restored_optimizer_goes_on_exactly(shape):
    weight = torch.randn(shape).contiguous(memory_format=torch.channels_last).requires_grad_()
    inputs, targets = torch.randn(8, weight[0].numel()), torch.randn(8, shape[0])
    optimizer = Soap([weight], refresh=7)
    fit(optimizer, weight, inputs, targets, 5)
    twin = weight.detach().clone().requires_grad_()
    restored = Soap([twin])
    restored.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert fit(optimizer, weight, inputs, targets, 9) == fit(restored, twin, inputs, targets, 9)
