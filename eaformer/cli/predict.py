"""Write a mask of the text in each picture: a PNG with 255 for text and 0 for the rest."""

import argparse
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..batch.naming import Job, plan
from ..batch.outputs import Kind
from ..batch.predicting import Predicting
from ..batch.sharing import leaving_together
from ..batch.within import Within, WithinBox
from ..prediction.backend import PRECISIONS
from ..prediction.predictor import Predictor
from .batch_options import add_batch_options, add_input_arguments, work_through
from .model_options import add_model_options

_EXTRAS = {
    "--overlay": (Kind.OVERLAY, "the picture with its text tinted"),
    "--probability": (Kind.PROBABILITY, "from 0 to 255"),
    "--words": (Kind.WORDS, "each word's polygon in LabelMe's format"),
    "--erase": (Kind.ERASED, "the picture without its text"),
    "--layer": (Kind.LAYER, "the text alone, on a transparent ground"),
    "--bilevel": (Kind.BILEVEL, "black on white in one bit, for OCR"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model_options(parser)
    add = parser.add_argument
    add("--precision", choices=PRECISIONS, default="auto", help="default: the fastest that the hardware has")
    add("--scale", type=float, metavar="S", help="one pass at this scale (default: scales are chosen)")
    add("--threshold", type=float, default=0.5, help="text is more probable than this (default: 0.5)")
    add("--dilate", type=int, default=0, metavar="PIXELS", help="grow the masks by this much")
    add("--with-effects", action="store_true", help="mark the letters' outlines, shadows and glow too")
    add(
        "--within",
        type=_regions,
        metavar="REGIONS",
        help="keep only the text in a folder's polygons, or in the box X,Y,WIDTH,HEIGHT",
    )
    add(
        "--label-orientation",
        choices=("displayed", "stored"),
        help="which pixels of an EXIF-rotated photo those polygons follow, where the sizes do not tell",
    )
    add = parser.add_argument_group("further results").add_argument
    for option, (kind, meaning) in _EXTRAS.items():
        add(option, dest="extras", action="append_const", const=kind, help=f"STEM{kind.value}, {meaning}")
    add_batch_options(parser)


def _regions(text: str) -> WithinBox | Path:
    if not re.fullmatch(r"[-\d.\s]*(,[-\d.\s]*)+", text):
        return Path(text)
    numbers = [int(word) if word.strip().isdecimal() else -1 for word in text.split(",")]
    if len(numbers) != 4 or min(numbers) < 0 or min(numbers[2:]) == 0:
        raise argparse.ArgumentTypeError(f"a box is X,Y,WIDTH,HEIGHT in whole pixels, not {text!r}")
    x, y, width, height = numbers
    return WithinBox((x, y, width, height))


def _within(args: argparse.Namespace, jobs: Sequence[Job]) -> Within | None:
    if not isinstance(args.within, Path):
        return args.within
    from ..batch.within_polygons import WithinPolygons  # the readers of labels would slow every start

    return WithinPolygons(args.within, jobs, args.label_orientation)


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
        jobs, remarks = plan(args.inputs, args.out)
        kinds = [Kind.MASK, *(args.extras or ())]
        work = Predicting(make_predictor, kinds, args.with_effects, _within(args, jobs))
        return work_through(args, work, jobs, remarks)
