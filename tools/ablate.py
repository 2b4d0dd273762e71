"""Train and score any configs with several seeds, and print the means and spreads as Markdown.

    python tools/ablate.py CONFIG... -o DIR [--seeds 3] [--changes FILE] [--test NAME=FOLDER ...]

Run it again to go on: finished runs are kept, and an interrupted one resumes from its last checkpoint.
A later call may add configs, seeds or test sets. docs/ablations.md has examples.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ablation.runs import Run, carry_out, plan_run
from ablation.table import markdown_table
from mmengine import MMLogger

from mmseg_eaformer import InputError


def named_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if not name.isidentifier() or not folder or not Path(folder, "masks").is_dir():
        raise argparse.ArgumentTypeError(
            f"{text!r} is not NAME=FOLDER, with images/ and masks/ in the folder"
        )
    return name, Path(folder).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("configs", type=Path, nargs="+", metavar="CONFIG")
    add("-o", "--out", type=Path, required=True, metavar="DIR", help="gets a folder for each run")
    add("--seeds", type=int, default=3, help="runs of each config (default: 3)")
    add("--changes", type=Path, metavar="FILE", help="a config to lay over each, such as a smaller scale")
    add(
        "--test",
        type=named_folder,
        nargs="+",
        default=[],
        metavar="NAME=FOLDER",
        help="default: the config's",
    )
    add("--metrics", nargs="+", default=["fgIoU", "BoundaryIoU"], metavar="NAME")
    add("--jobs", type=int, default=1, help="runs at once, which share the cores (default: 1)")
    add("--gpus", type=int, default=1, help="processes for each run, under torchrun (default: 1)")
    args = parser.parse_args()
    if min(args.seeds, args.jobs, args.gpus) < 1:
        parser.error("--seeds, --jobs and --gpus must be 1 or more")
    if len({config.stem for config in args.configs}) < len(args.configs):
        parser.error("runs are named after their configs, so no two may have one name")
    return args


def main() -> int:
    args = parse_arguments()
    MMLogger.get_current_instance().setLevel("WARNING")  # it prints where the table goes
    try:
        # Seed by seed, so that a study that is cut short still has a figure for every config.
        runs: list[Run] = [
            plan_run(config, args.changes, seed, dict(args.test), args.out)
            for seed in range(args.seeds)
            for config in args.configs
        ]
    except (InputError, OSError) as error:
        sys.exit(str(error))
    pool = ThreadPoolExecutor(args.jobs)
    try:
        failures = list(filter(None, pool.map(partial(carry_out, jobs=args.jobs, gpus=args.gpus), runs)))
    finally:
        pool.shutdown(cancel_futures=True)
    print(markdown_table(runs, args.metrics))
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
