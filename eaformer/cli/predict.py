"""Write a mask of the text in each picture: a PNG with 255 for text and 0 for the rest."""

import argparse
import os
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import torch
from tqdm import tqdm

from ..batch.naming import plan
from ..batch.run import BatchRun
from ..prediction.backend import PRECISIONS
from ..prediction.predictor import Predictor
from .model_options import add_model_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="pictures, and folders of them")
    add("-o", "--out", type=Path, required=True, metavar="OUT", help="folder for the masks")
    add_model_options(parser)
    add(
        "--threshold",
        type=float,
        default=0.5,
        help="the probability above which a pixel is text (default: 0.5)",
    )
    add("--dilate", type=int, default=0, metavar="PIXELS", help="grow the masks by this much")
    add(
        "--overlay", action="store_true", help="also write STEM.overlay.png, the picture with its text tinted"
    )
    add("--probability", action="store_true", help="also write STEM.probability.png, from 0 to 255")
    add("--words", action="store_true", help="also write STEM.json, each word's polygon in LabelMe's format")
    add("--erase", action="store_true", help="also write STEM.erased.png, the picture without its text")
    add("--skip-existing", action="store_true", help="pass over pictures whose results are there")
    add("--scale", type=float, metavar="S", help="one pass at this scale (default: scales are chosen)")
    add("--precision", choices=PRECISIONS, default="auto", help="default: the fastest that the hardware has")


def run(args: argparse.Namespace) -> int:
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))  # set by torchrun
    device = args.device
    if device in (None, "cuda") and torch.cuda.is_available():
        device = f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    predictor = Predictor(
        args.weights, device, args.threshold, args.dilate, args.scale, args.precision, args.detector
    )
    jobs, problems = plan(args.inputs, args.out)
    jobs = jobs[rank::processes]
    args.out.mkdir(parents=True, exist_ok=True)
    for problem in problems:
        print(problem, file=sys.stderr)

    failed = 0
    batch = BatchRun(predictor, args.overlay, args.probability, args.skip_existing, args.words, args.erase)
    with closing(batch(jobs)) as results:
        for error in tqdm(results, total=len(jobs), unit="picture", disable=True if rank else None):
            if error:
                failed += 1
                tqdm.write(error, file=sys.stderr)
    print(f"Masks of {len(jobs) - failed} of {len(jobs)} pictures are in {args.out}")
    # torchrun stops every process as soon as one fails, so none leaves before all are done.
    if processes > 1 and "MASTER_ADDR" in os.environ:
        torch.distributed.init_process_group("gloo", timeout=timedelta(days=7))
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()
    return 1 if failed or problems else 0
