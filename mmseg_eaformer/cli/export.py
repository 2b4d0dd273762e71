"""Turn a training checkpoint into a weights file for `eaformer predict`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..inference.weights import export_weights


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, required=True, help="the config that the model was trained with"
    )
    parser.add_argument("--weights", type=Path, required=True, metavar="CHECKPOINT", help="its .pth file")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE.safetensors")


def run(args: argparse.Namespace) -> int:
    if args.out.suffix != ".safetensors":
        raise InputError(f"The name of a weights file ends in .safetensors, and {args.out} does not.")
    if args.out.resolve() == args.weights.resolve():
        raise InputError(f"{args.out} is the checkpoint itself. Choose another name.")
    export_weights(args.config, args.weights, args.out)
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB)")
    return 0
