"""Run every check that needs a GPU, within half an hour, and print the rows for the docs.

    python tools/gpu_checks.py DATA [--pretrained mit_b5.pth]

DATA is TextSeg, or a folder of {train,val}/{images,masks}. The checks are the tests marked `gpu`, the memory
of each size, the speed beside mmseg's SegFormer, and a short training whose best weights are then tested.
A check that fails does not stop the others. `--dry-run` tries the commands at a tiny size on the CPU.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import mmseg
import torch

from mmseg_eaformer import config_path

_TOOLS = Path(__file__).resolve().parent
_STOCK_TOOLS = Path(mmseg.__file__).parent / ".mim" / "tools"
_LOG_LINES = 20  # of a training


class CheckFailed(Exception):
    pass


def _table_in(output: str) -> str:
    return "\n".join(line for line in output.splitlines() if line.startswith("|"))


class Checks:
    """Each check is one or two commands, whose whole output goes to a log, and returns Markdown."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.is_textseg = args, (args.data / "split.json").exists()
        self.arch: str = "b0" if args.dry_run else args.arch
        self.steps: int = 2 if args.dry_run else args.steps
        self.side = 128 if args.dry_run else 1024
        self.environment = {**os.environ, "EAFORMER_DATA": str(args.data)}
        if args.dry_run:
            self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.deadline = 0.0

    def _python(self, log_name: str, *arguments: object, **environment: str) -> str:
        log = self.args.out / f"{log_name}.log"
        with log.open("w") as errors:
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                stdout=subprocess.PIPE,
                stderr=errors,
                env=self.environment | environment,
                text=True,
                start_new_session=True,  # so that its workers can be stopped with it
            )
            try:
                output, outcome = process.communicate(timeout=self.deadline - time.monotonic())[0], "failed"
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                output, outcome = process.communicate()[0], "ran out of time"
            except KeyboardInterrupt:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        log.write_text(output + log.read_text())
        if process.returncode:
            raise CheckFailed(f"It {outcome}. See {log}.")
        return output

    def tests(self) -> str:
        output = self._python("tests", "-m", "pytest", "-q", "-m", "gpu", _TOOLS.parent / "tests")
        return output.splitlines()[-1]

    def memory(self) -> str:
        options = ["--archs", "b0"] if self.args.dry_run else ["--device", "cuda"]
        return _table_in(self._python("memory", _TOOLS / "memory.py", "--side", self.side, *options))

    def speed(self) -> str:
        pictures = self.args.data / ("image" if self.is_textseg else "train/images")
        options = [
            "--archs",
            *sorted({"b0", self.arch}),
            "--side",
            self.side,
            "--rows",
            "inference",
            "training",
        ]
        if self.args.dry_run:
            options += ["--repeats", 1]
        return _table_in(self._python("speed", _TOOLS / "benchmark.py", pictures, *options))

    def _training_options(self) -> list[str]:
        side, pretrained = f"({self.side},{self.side})", self.args.pretrained
        options = [
            "model.backbone.init_cfg" + (f".checkpoint={pretrained}" if pretrained else "=None"),
            f"model.backbone.with_cp={self.args.with_cp}",
            f"model.data_preprocessor.size={side}",
            f"train_dataloader.dataset.pipeline.2.crop_size={side}",
            f"train_cfg.max_iters={self.steps}",
            f"param_scheduler.0.warmup_iters={self.steps // 10}",
            f"default_hooks.logger.interval={max(self.steps // _LOG_LINES, 1)}",
            "test_dataloader.dataset.split=val",
        ]
        if not self.is_textseg:
            options += [
                f"{loop}_dataloader.dataset.type=TextFolderDataset" for loop in ("train", "val", "test")
            ]
        return ["--cfg-options", *options]

    def training(self) -> str:
        folder = self.args.out / time.strftime("training_%Y%m%d_%H%M%S")
        config, options = config_path("eaformer_textseg"), self._training_options()
        train = _STOCK_TOOLS / "train.py", config, "--work-dir", folder, *options
        self._python("training", *train, EAFORMER_SIZE=self.arch)
        (best,) = folder.glob("best_*.pth")
        test = _STOCK_TOOLS / "test.py", config, best, "--work-dir", folder / "test", *options
        self._python("testing", *test, EAFORMER_SIZE=self.arch)

        lines = map(json.loads, next(folder.glob("*/vis_data/scalars.json")).read_text().splitlines())
        *steps, validation = lines
        tested = json.loads(next(folder.glob("test/*/*.json")).read_text())
        cells = {
            "Training": f"{self.arch.upper()}, {self.steps} steps of 4 × {self.side}²",
            "Starts from": "ImageNet" if self.args.pretrained else "scratch",
            "Seconds a step": f"{median(step['time'] for step in steps):.2f}",
            "Of those, waiting for data": f"{median(step['data_time'] for step in steps):.2f}",
            "Loss": f"{steps[0]['loss']:.2f} to {steps[-1]['loss']:.2f}",
            "fgIoU in validation": f"{validation['fgIoU']:.2f}",
            "Tested again": f"{tested['fgIoU']:.2f}",
        }
        return "\n".join(f"| {' | '.join(row)} |" for row in (cells, ["---"] * len(cells), cells.values()))


# Each check's minutes. What one leaves over goes to the next.
_MINUTES = {"tests": 6, "memory": 4, "speed": 6, "training": 14}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--checks", nargs="+", choices=_MINUTES, default=list(_MINUTES))
    parser.add_argument("--arch", default="b5", help="the size to train, and to time beside b0")
    parser.add_argument("--steps", type=int, default=300, help="of the training")
    parser.add_argument(
        "--pretrained", type=Path, help="ImageNet MiT weights; by default it trains from scratch"
    )
    parser.add_argument("--with-cp", action="store_true", help="train with less memory")
    parser.add_argument("--out", type=Path, default=Path("work_dirs/gpu_checks"), help="for logs and weights")
    parser.add_argument("--dry-run", action="store_true")
    args = parser.parse_args()
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    if not args.dry_run and not torch.cuda.is_available():
        parser.error("torch finds no GPU. To try the commands without one, pass --dry-run")

    args.out.mkdir(parents=True, exist_ok=True)
    hardware = (
        "A dry run on the CPU, whose figures mean nothing" if args.dry_run else torch.cuda.get_device_name()
    )
    print(f"{hardware}; torch {torch.__version__}, mmseg {mmseg.__version__}")
    checks = Checks(args)
    failed: list[str] = []
    checks.deadline = time.monotonic()
    for name in args.checks:
        checks.deadline += 60 * _MINUTES[name]
        try:
            result = getattr(checks, name)()
        except CheckFailed as error:
            result, failed = str(error), [*failed, name]
        print(f"\n## {name.capitalize()}\n\n{result.strip()}", flush=True)
    if failed:
        sys.exit(f"These checks failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
