"""Turn a checkpoint into a weights file for `eaformer predict`, or any weights into an ONNX graph."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from eaformer.errors import InputError

from ..deploy.onnx_export import export_onnx
from ..deploy.weights import BUNDLED_WEIGHTS, export_weights, load_weights


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, help="for a checkpoint: the config that it was trained with")
    parser.add_argument(
        "--weights",
        type=Path,
        metavar="FILE",
        help="a .pth checkpoint; for ONNX also a weights file (default: the bundled weights)",
    )
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE.safetensors|FILE.onnx")


def run(args: argparse.Namespace) -> int:
    if args.out.suffix not in (".safetensors", ".onnx"):
        raise InputError(f"The name must end in .safetensors or .onnx, and {args.out} does not.")
    if (args.config or args.out.suffix == ".safetensors") and not (args.config and args.weights):
        raise InputError("A checkpoint is exported with both --config and --weights.")
    if args.weights and args.out.resolve() == args.weights.resolve():
        raise InputError(f"{args.out} is the checkpoint itself. Choose another name.")
    if args.out.suffix == ".safetensors":
        export_weights(args.config, args.weights, args.out)
    elif args.config:
        with TemporaryDirectory() as folder:
            export_weights(args.config, args.weights, weights := Path(folder, "model.safetensors"))
            export_onnx(load_weights(weights), args.out)
    else:
        export_onnx(load_weights(args.weights or BUNDLED_WEIGHTS), args.out)
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB)")
    return 0
