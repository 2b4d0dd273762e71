"""Train and score any configs with several seeds, and print the means and spreads as Markdown.

    python tools/ablate.py CONFIG... -o DIR [--seeds 3] [--changes FILE] [--test NAME=FOLDER ...]

A second table gives each config's difference from the first, or from --against, paired by seed.
Run it again to go on: finished runs are kept, and an interrupted one resumes from its last checkpoint.
A later call may add configs, seeds or test sets. docs/ablations.md has examples.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ablation.runs import Run, carry_out, changed_config, plan_run
from ablation.table import differences_table, scores_table
from mmengine import MMLogger

from mmseg_eaformer import InputError

_WARM_UP_SEED = 1000  # no run has it, so none sees the warm-up's batches again


def named_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if not name.isidentifier() or not folder or not Path(folder, "images").is_dir():
        raise argparse.ArgumentTypeError(
            f"{text!r} is not NAME=FOLDER, with images/ and labels in the folder"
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
    add("--warm-up", type=int, metavar="STEPS", help="train the first config so long; all runs start from it")
    add("--against", nargs="+", metavar="NAME", help="the configs to compare with (default: the first)")
    add("--jobs", type=int, default=1, help="runs at once, which share the cores (default: 1)")
    add("--gpus", type=int, default=1, help="processes for each run, under torchrun (default: 1)")
    args = parser.parse_args()
    if min(args.seeds, args.jobs, args.gpus) < 1:
        parser.error("--seeds, --jobs and --gpus must be 1 or more")
    if len({config.stem for config in args.configs}) < len(args.configs):
        parser.error("runs are named after their configs, so no two may have one name")
    args.against = args.against or [args.configs[0].stem]
    if unknown := set(args.against) - {config.stem for config in args.configs}:
        parser.error(f"--against names {', '.join(sorted(unknown))}, which is not among the configs")
    return args


def plan_study(args: argparse.Namespace) -> tuple[Run | None, list[Run]]:
    def plan(name: str, path: Path, settings: dict) -> Run:
        return plan_run(name, changed_config(path, args.changes, settings), dict(args.test), args.out)

    warm_up, start = None, {}
    if args.warm_up:
        length = {"randomness.seed": _WARM_UP_SEED, "train_cfg.max_iters": args.warm_up}
        warm_up = plan("warm_up", args.configs[0], length)
        start = {"load_from": str(warm_up.last_checkpoint.resolve())}
    # Seed by seed, so that a study that is cut short still has a figure for every config.
    return warm_up, [
        plan(path.stem, path, start | {"randomness.seed": seed})
        for seed in range(args.seeds)
        for path in args.configs
    ]


def main() -> int:
    args = parse_arguments()
    MMLogger.get_current_instance().setLevel("WARNING")  # it prints where the table goes
    try:
        warm_up, runs = plan_study(args)
    except (InputError, OSError) as error:
        sys.exit(str(error))
    if warm_up and (failure := carry_out(warm_up, jobs=1, gpus=args.gpus)):
        sys.exit(failure)
    pool = ThreadPoolExecutor(args.jobs)
    try:
        failures = list(filter(None, pool.map(partial(carry_out, jobs=args.jobs, gpus=args.gpus), runs)))
    finally:
        pool.shutdown(cancel_futures=True)
    print(scores_table(runs, args.metrics))
    for baseline in args.against if len(args.configs) > 1 else ():
        print(f"\n{differences_table(runs, args.metrics, baseline)}")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
