"""Draw one figure of a model's steps on a picture: edges, text area, mask, and clusters of its features."""

import argparse
from pathlib import Path

from eaformer.batch.outputs import Picture, encode
from eaformer.batch.stamps import Stamp, checksum, file_checksum, objection, standing
from eaformer.cli.model_options import add_model_options
from eaformer.errors import InputError
from eaformer.files import write_atomically
from eaformer.images.pictures import read_picture
from eaformer.prediction.predictor import Predictor

from ..inspection import MOST_CLUSTERS, draw_panels, inspect_steps


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE.png")
    add_model_options(parser)
    parser.add_argument(
        "--clusters", type=int, default=3, choices=range(2, MOST_CLUSTERS + 1), help="a stage (default: 3)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace any file but the picture itself")


def run(args: argparse.Namespace) -> int:
    if args.out.suffix.lower() != ".png":
        raise InputError(f"The figure is a PNG file, and {args.out} does not end in .png.")
    rgb = read_picture(args.image)
    if args.out.exists() and args.out.samefile(args.image):
        raise InputError(f"{args.out} is the picture itself. Choose another name.")
    predictor = Predictor(args.weights, args.device, detector=args.detector)
    # The figure's name is the user's choice, so its input is marked: it never replaces the picture's mask.
    stamp = Stamp(
        checksum(file_checksum(args.image), "figure"), checksum(predictor.fingerprint, args.clusters)
    )
    if not args.overwrite and (reason := objection(args.out, standing(args.out, stamp))):
        raise InputError(reason)
    write_atomically(
        args.out, encode(Picture(draw_panels(inspect_steps(predictor, rgb, args.clusters))), stamp)
    )
    print(f"Wrote {args.out}")
    return 0
