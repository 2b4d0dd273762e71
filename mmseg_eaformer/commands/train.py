"""Fine-tune the bundled weights on your own pictures, with masks or polygons."""

import argparse
import shlex
from pathlib import Path

from eaformer.cli.label_options import add_label_arguments, given_label_options

from ..tuning.run import tune


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a folder of labelled pictures, with or without splits")
    add("-o", "--out", type=Path, required=True, metavar="WORK_DIR", help="folder for the run's files")
    add("--iters", type=int, metavar="N", help="training steps (default: about five minutes on two cores)")
    add("--resume", action="store_true", help="go on with the run in WORK_DIR")
    add_label_arguments(parser)


def run(args: argparse.Namespace) -> int:
    best = tune(args.data, args.out, args.iters, args.resume, given_label_options(args), say=print)
    origin = f"from step {best.step}" if best.step else "still the bundled ones"
    print(f"The best weights score {best.score:.2f} and are {origin}. To use them:")
    print(f"  eaformer predict PICTURES -o MASKS --weights {shlex.quote(str(best.path))}")
    return 0
