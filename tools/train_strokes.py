"""Train the bundled model's stroke network without mmengine's runner, so that large batches cost little.

    python tools/train_strokes.py CONFIG WORK [--minutes N] [--cfg-options KEY=VALUE ...]

It follows the config as `mim train` would. Where making crops is slower than learning from them, --uses lets
each serve several times. Run it again to go on. WORK/strokes.safetensors has the latest weights.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from mmengine import Config, DictAction
from mmengine.model.efficient_conv_bn_eval import turn_on_efficient_conv_bn_eval
from mmengine.optim import OptimWrapper, build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.runner import load_checkpoint, set_random_seed
from mmseg.registry import MODELS, PARAM_SCHEDULERS
from stroke_training.batches import Batch, echoed, losses_on
from stroke_training.loading import fresh_batches

from eaformer.cores import usable_cores
from eaformer.files import write_atomically
from mmseg_eaformer.deploy.weights import save_weights, weights_of

_ECHO_DISTANCE = 200  # steps


class Run:
    def __init__(self, config: Config, folder: Path, device: torch.device) -> None:
        self.config, self.folder, self.step = config, folder, 0
        self.model = MODELS.build(config.model)
        if config.load_from:
            load_checkpoint(self.model, config.load_from, strict=True)
        else:
            self.model.init_weights()
        self.model.to(device).train()
        turn_on_efficient_conv_bn_eval(self.model, config.efficient_conv_bn_eval)
        self.optimiser: OptimWrapper = build_optim_wrapper(self.model, config.optim_wrapper)
        ending = dict(optimizer=self.optimiser, end=config.train_cfg.max_iters)
        self.schedule = PARAM_SCHEDULERS.build(config.param_scheduler[0], default_args=ending)
        self._parts = dict(state_dict=self.model, optimizer=self.optimiser, schedule=self.schedule)
        if (folder / "last.pth").exists():
            saved = torch.load(folder / "last.pth", device, weights_only=True)
            self.step = saved["step"]
            for name, part in self._parts.items():
                part.load_state_dict(saved[name])

    def save(self) -> None:
        """Weights that are not finite stop the run here, before they replace good ones."""
        save_weights(
            weights_of(self.config.model, self.model.state_dict()), self.folder / "strokes.safetensors"
        )
        state = {name: part.state_dict() for name, part in self._parts.items()}
        torch.save(state | {"step": self.step}, data := io.BytesIO())
        write_atomically(self.folder / "last.pth", data.getvalue(), durable=True)

    def train(self, batches: Iterator[Batch], deadline: float | None) -> None:
        hooks = self.config.default_hooks
        totals: Counter[str] = Counter()
        first_step = None
        while self.step < self.schedule.end:
            losses = losses_on(self.model, next(batches))
            self.optimiser.update_params(sum(losses.values()))
            self.schedule.step()
            self.step += 1
            totals.update({name: loss.detach() for name, loss in losses.items()})
            if self.step % hooks.logger.interval == 0:
                means = (f"{name} {total / hooks.logger.interval:.4f}" for name, total in totals.items())
                print(time.strftime("%T"), f"{self.step}/{self.schedule.end}", *means, sep="  ", flush=True)
                totals.clear()
                if first_step is None:  # the steps before include warming up
                    first_step, started = self.step, time.monotonic()
                elif deadline:
                    pace = (self.step - first_step) / (time.monotonic() - started)
                    affordable = self.step + int(pace * (deadline - time.monotonic()))
                    self.schedule.end = min(affordable, self.config.train_cfg.max_iters)
            if self.step % hooks.checkpoint.interval == 0:
                self.save()
        self.save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("config", type=Path, metavar="CONFIG")
    add("work", type=Path, metavar="WORK")
    add("--uses", type=int, default=1, help="how often each crop serves (default: 1)")
    add("--workers", type=int, default=usable_cores() - 1, help="default: all cores but one")
    add("--minutes", type=float, help="shorten the schedule, if need be, to end after about this long")
    add("--cfg-options", nargs="+", action=DictAction, default={}, metavar="KEY=VALUE")
    args = parser.parse_args()
    deadline = args.minutes and time.monotonic() + 60 * args.minutes
    config = Config.fromfile(args.config)
    config.merge_from_dict(args.cfg_options)
    crops, left_over = divmod(config.train_dataloader.batch_size, max(args.uses, 1))
    if left_over or args.uses < 1:
        parser.error(f"--uses must divide the batch size, {config.train_dataloader.batch_size}")

    init_default_scope("mmseg")
    set_random_seed(config.randomness.seed)
    torch.backends.cudnn.benchmark = True
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    args.work.mkdir(parents=True, exist_ok=True)
    run = Run(config, args.work, device)
    fresh = fresh_batches(config, crops, run.step, args.workers, pinned=device.type == "cuda")
    run.train(echoed(fresh, args.uses, _ECHO_DISTANCE, device), deadline)


if __name__ == "__main__":
    main()
