"""Print the memory that a training step of the paper's model needs, as a table in Markdown.

    python tools/memory.py [--archs b0 b5] [--device cuda]

By default it counts tensors on torch's meta device, which needs no GPU and leaves out CUDA's own needs.
With `--device cuda` it measures the peak that torch's allocator reserves.
"""

import argparse
import gc
from itertools import product

import numpy as np
import torch
from benchmarks.contestants import batch, optimiser, our_config
from benchmarks.meta_device import LiveBytes, like_cuda
from mmengine import Config
from mmengine.model import BaseModel, revert_sync_batchnorm
from mmseg.registry import MODELS

from mmseg_eaformer.models.backbone import ARCHS
from mmseg_eaformer.models.precision import has_fast_bf16

_GIB = 2**30
_COPIES_OF_THE_WEIGHTS = 4  # themselves, their gradients, and AdamW's two moments
_COLUMNS = list(product((False, True), ("bf16", "fp32")))


def _backward(model: BaseModel, data: dict) -> None:
    model.parse_losses(model(**model.data_preprocessor(data, training=True), mode="loss"))[0].backward()


def _counted(config: Config, data: dict, precision: str) -> float:
    with torch.device("meta"):
        model = revert_sync_batchnorm(MODELS.build(config.model)).to("meta")
    for weight in model.parameters():  # as when gradients are accumulated
        weight.grad = torch.empty_like(weight)
    with (
        like_cuda(precision),
        LiveBytes([*model.parameters(), *(p.grad for p in model.parameters())]) as live,
    ):
        _backward(model, data)
    return live.peak + _COPIES_OF_THE_WEIGHTS * sum(weight.nbytes for weight in model.parameters())


def _measured(config: Config, data: dict, precision: str) -> float:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    model = revert_sync_batchnorm(MODELS.build(config.model)).cuda()
    wrapper = optimiser(config, model)
    for _ in range(2):  # the second pass runs beside the gradients and moments that the first one made
        _backward(model, data)
        wrapper.step()
    return torch.cuda.max_memory_reserved()


def _cell(args: argparse.Namespace, data: dict, arch: str, with_cp: bool, precision: str) -> str:
    on_gpu = args.device == "cuda"
    if on_gpu and precision == "bf16" and not has_fast_bf16(torch.device("cuda")):
        return "no bf16"
    config = our_config(arch)
    config.model.backbone.with_cp, config.model.train_cfg.precision = with_cp, precision
    config.model.data_preprocessor.size = (args.side, args.side)
    try:
        return f"{(_measured if on_gpu else _counted)(config, data, precision) / _GIB:.1f}"
    except torch.cuda.OutOfMemoryError:
        return "too much"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--archs", nargs="+", choices=ARCHS, default=list(ARCHS))
    parser.add_argument("--device", choices=["meta", "cuda"], default="meta")
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--side", type=int, default=1024, help="of the crops")
    args = parser.parse_args()

    data = batch([np.zeros((args.side, args.side, 3), np.uint8)] * args.batch_size, labelled=True)
    how = "measured" if args.device == "cuda" else "counted"
    titles = [precision + (", `with_cp`" if with_cp else "") for with_cp, precision in _COLUMNS]
    print(f"| GiB for {args.batch_size} × {args.side}², {how} | {' | '.join(titles)} |")
    print("|---" * (1 + len(titles)) + "|")
    for arch in args.archs:
        cells = [_cell(args, data, arch, *column) for column in _COLUMNS]
        print(f"| {arch.upper()} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
