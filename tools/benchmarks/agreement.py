"""How many mask pixels the fast precision changes."""

from argparse import Namespace

import torch
from mmengine.dataset import pseudo_collate
from mmengine.model import BaseModel

from mmseg_eaformer.datasets import PackTextInputs, SyntheticTextDataset

from .contestants import batch, build, optimiser, our_config, photo

_PICTURES = 6


def _briefly_trained(args: Namespace, arch: str) -> BaseModel:
    """Random weights draw no mask worth comparing."""
    torch.manual_seed(0)
    config = our_config(arch)
    model = build(config, 256, args.device).train()
    wrapper = optimiser(config, model)
    scenes = SyntheticTextDataset(2 * args.fit_steps, pipeline=[PackTextInputs()])
    for step in range(args.fit_steps):
        model.train_step(pseudo_collate([scenes[2 * step], scenes[2 * step + 1]]), wrapper)
    return model.eval()


def agreement(args: Namespace) -> None:
    for arch in args.archs:
        model, masks = _briefly_trained(args, arch), {}
        for precision in ("fp32", "bf16"):
            model.test_cfg.precision = precision
            batches = (batch([photo(args.pictures, turn, args.side, args.side)]) for turn in range(_PICTURES))
            with torch.no_grad():
                masks[precision] = torch.cat([model.test_step(data)[0].pred_sem_seg.data for data in batches])
        changed, text = (masks["fp32"] != masks["bf16"]).float().mean(), masks["fp32"].float().mean()
        print(
            f"| Pixels that bf16 changes, {arch.upper()} | {text:.1%} are text | {changed:.3%} | | |",
            flush=True,
        )
