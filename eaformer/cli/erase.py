"""Erase what is under given masks, with its outline, shadow or glow, and write STEM.erased.png."""

import argparse
from pathlib import Path

from ..batch.erasing import Erasing
from ..batch.naming import plan
from ..batch.sharing import leaving_together
from .batch_options import add_batch_options, add_input_arguments, work_through
from .label_options import add_label_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add(
        "--masks",
        type=Path,
        required=True,
        metavar="DIR",
        help="named like the pictures; or one mask for all",
    )
    add("--exact", action="store_true", help="erase only the marked pixels, and nothing round them")
    add_label_arguments(parser)
    add_batch_options(parser)


def run(args: argparse.Namespace) -> int:
    with leaving_together():
        jobs, remarks = plan(args.inputs, args.out, args.masks)
        work = Erasing(args.masks, jobs, args.exact, args.label_format, args.label_orientation)
        return work_through(args, work, jobs, remarks)
