"""Inference, training and memory of the two networks."""

import multiprocessing
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

import torch
from mmengine.model import BaseModel
from mmengine.optim import OptimWrapper

from mmseg_eaformer.models.precision import has_fast_bf16, precision_context

from .contestants import batch, build, optimiser, our_config, photo, stock_config
from .measuring import Work, peak_megabytes, race, report

CONFIGS = {"SegFormer": stock_config, "EAFormer": our_config}


def _precisions(device: torch.device) -> list[str]:
    return ["fp32", "bf16"] if has_fast_bf16(device) else ["fp32"]


@torch.no_grad()
def _infer(model: BaseModel, precision: str, batches: list[dict], turn: int) -> None:
    with precision_context(precision, next(model.parameters()).device):
        model.test_step(batches[turn])


def _train(model: BaseModel, wrapper: OptimWrapper, precision: str, batches: list[dict], turn: int) -> None:
    data = model.data_preprocessor(batches[turn], training=True)
    with precision_context(precision, data["inputs"].device):
        losses = model(**data, mode="loss")
    wrapper.update_params(model.parse_losses(losses)[0])


def _works(
    args: Namespace, name: str, arch: str, side: int, batch_size: int = 0, turns: int | None = None
) -> dict[str, Work]:
    """A model's work in each precision: inference, or with a ``batch_size`` a training step."""
    config = CONFIGS[name](arch)
    config.model.train_cfg = dict(precision="fp32")  # the precision is set around both models alike
    model = build(config, side, args.device).train(batch_size > 0)
    batches = [
        batch(
            [photo(args.pictures, turn + index, side, side) for index in range(batch_size or 1)],
            batch_size > 0,
        )
        for turn in range(turns or args.repeats + 1)
    ]
    step = partial(_train, model, optimiser(config, model)) if batch_size else partial(_infer, model)
    return {
        f"{name} {precision}": partial(step, precision, batches) for precision in _precisions(args.device)
    }


def _both(args: Namespace, arch: str, side: int, batch_size: int = 0) -> dict[str, Work]:
    return {key: work for name in CONFIGS for key, work in _works(args, name, arch, side, batch_size).items()}


def inference(args: Namespace) -> None:
    for arch in args.archs:
        for side in (args.side, args.side // 2):
            race(f"Inference, {arch.upper()}, {side}²", _both(args, arch, side), args.repeats)


def training(args: Namespace) -> None:
    on_cpu = args.device.type == "cpu"
    for arch in args.archs:
        side = args.side // 2 if on_cpu and arch > "b1" else args.side
        size = 1 if on_cpu else 4
        works = _both(args, arch, side, size)
        race(f"Training step, {arch.upper()}, {size} × {side}²", works, args.repeats)


def _peak(args: Namespace, name: str, precision: str, arch: str, batch_size: int) -> float:
    work = _works(args, name, arch, args.side, batch_size, turns=1)[f"{name} {precision}"]
    return peak_megabytes(work, args.device)


def memory(args: Namespace) -> None:
    """Each in a process of its own, which inherits no freed memory from another."""
    for arch in args.archs:
        for title, batch_size in (("inference", 0), ("training", 1)):
            peaks = {}
            for name in CONFIGS:
                for precision in _precisions(args.device):
                    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                        try:
                            peak = pool.submit(_peak, args, name, precision, arch, batch_size).result()
                        except BrokenProcessPool:
                            raise SystemExit(f"{name} {arch} was killed. Try a smaller --side.") from None
                    peaks[f"{name} {precision}"] = [peak]
            report(f"Memory above the weights, {title}, {arch.upper()}, {args.side}²", peaks, "MB")
