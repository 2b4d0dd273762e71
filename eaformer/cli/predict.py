"""Write a mask of the text in each picture: a PNG with 255 for text and 0 for the rest."""

import argparse
from functools import partial

from ..batch.naming import plan
from ..batch.outputs import Kind
from ..batch.predicting import Predicting
from ..batch.sharing import leaving_together
from ..prediction.backend import PRECISIONS
from ..prediction.predictor import Predictor
from .batch_options import add_batch_options, add_input_arguments, work_through
from .model_options import add_model_options

_EXTRAS = {
    "--overlay": (Kind.OVERLAY, "the picture with its text tinted"),
    "--probability": (Kind.PROBABILITY, "from 0 to 255"),
    "--words": (Kind.WORDS, "each word's polygon in LabelMe's format"),
    "--erase": (Kind.ERASED, "the picture without its text"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model_options(parser)
    add = parser.add_argument
    add("--precision", choices=PRECISIONS, default="auto", help="default: the fastest that the hardware has")
    add("--scale", type=float, metavar="S", help="one pass at this scale (default: scales are chosen)")
    add("--threshold", type=float, default=0.5, help="text is more probable than this (default: 0.5)")
    add("--dilate", type=int, default=0, metavar="PIXELS", help="grow the masks by this much")
    add = parser.add_argument_group("further results").add_argument
    for option, (kind, meaning) in _EXTRAS.items():
        add(option, dest="extras", action="append_const", const=kind, help=f"STEM{kind.value}, {meaning}")
    add_batch_options(parser)


def run(args: argparse.Namespace) -> int:
    make_predictor = partial(
        Predictor,
        args.weights,
        args.device,
        args.threshold,
        args.dilate,
        args.scale,
        args.precision,
        args.detector,
    )
    with leaving_together():
        work = Predicting(make_predictor, [Kind.MASK, *(args.extras or ())])
        return work_through(args, work, *plan(args.inputs, args.out))
