"""How far the fast paths stray from the exact ones."""

from argparse import Namespace

import torch
from mmengine.dataset import pseudo_collate
from mmengine.model import BaseModel

from eaformer.images.pictures import find_pictures, read_picture
from eaformer.prediction.weights import BUNDLED_WEIGHTS
from mmseg_eaformer.datasets import PackTextInputs, SyntheticTextDataset
from mmseg_eaformer.deploy.weights import load_weights
from mmseg_eaformer.models.canny import CannyEdges, tensor_canny

from .contestants import batch, build, optimiser, our_config, photo

_PICTURES = 6
_TEXT_SHARE = 0.05


def _briefly_trained(args: Namespace, arch: str) -> BaseModel:
    """Random weights draw no mask worth comparing."""
    torch.manual_seed(0)
    config = our_config(arch)
    config.optim_wrapper.optimizer.lr *= 4
    model = build(config, 256, args.device).train()
    wrapper = optimiser(config, model)
    scenes = SyntheticTextDataset(2 * args.fit_steps, pipeline=[PackTextInputs()])
    for step in range(args.fit_steps):
        model.train_step(pseudo_collate([scenes[2 * step], scenes[2 * step + 1]]), wrapper)
    return model.eval()


@torch.no_grad()
def _margins(args: Namespace, model: BaseModel, precision: str) -> torch.Tensor:
    model.test_cfg.precision = precision
    batches = (batch([photo(args.pictures, turn, args.side, args.side)]) for turn in range(_PICTURES))
    return torch.cat([model.test_step(data)[0].seg_logits.data.diff(dim=0) for data in batches])


def agreement(args: Namespace) -> None:
    for arch in ["bundled", *args.archs]:
        model = (
            load_weights(BUNDLED_WEIGHTS).to(args.device)
            if arch == "bundled"
            else _briefly_trained(args, arch)
        )
        exact, fast = (_margins(args, model, precision) for precision in ("fp32", "bf16"))
        # A model so young may call nothing text, and two empty masks always agree.
        threshold = 0 if arch == "bundled" else exact.flatten()[::7].quantile(1 - _TEXT_SHARE)
        changed, text = (
            ((exact > threshold) != (fast > threshold)).float().mean(),
            (exact > threshold).float().mean(),
        )
        print(f"| Pixels that bf16 changes, {arch} | {text:.1%} are text | {changed:.3%} | | |", flush=True)


def edges(args: Namespace) -> None:
    """The tensor form of Canny, which GPUs run, against OpenCV's."""
    canny, overlaps = CannyEdges(), []
    for path in find_pictures(args.pictures)[::_PICTURES]:
        pixels = torch.from_numpy(read_picture(path)).permute(2, 0, 1)[None]
        reference = canny(pixels) > 0
        ours = tensor_canny(pixels.to(args.device).float(), canny.low, canny.high, canny.steps).cpu() > 0
        overlaps.append([int((ours & reference).sum()), int((ours | reference).sum())])
    both, either = torch.tensor(overlaps).T
    least = (both[either > 0] / either[either > 0]).min()
    figures = f"{len(both)} photos | {both.sum() / either.sum():.4f} | {least:.4f} at worst"
    print(f"| IoU of tensor Canny with OpenCV's | {figures} | |", flush=True)
