"""Turn a checkpoint or a weights file into one that `eaformer predict` runs without torch."""

import argparse
from pathlib import Path

from eaformer.errors import InputError
from eaformer.prediction.weights import BUNDLED_WEIGHTS, Weights, read_weights

from ..deploy.calibration import calibration_crops
from ..deploy.graphs import with_graphs, with_int8
from ..deploy.standalone import export_onnx
from ..deploy.weights import save_weights, weights_of_checkpoint

_WRITERS = {".safetensors": save_weights, ".onnx": export_onnx}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", type=Path, help="for a checkpoint: the config that it was trained with")
    add(
        "--weights", type=Path, metavar="FILE", help="a checkpoint or weights file (default: the bundled one)"
    )
    add(
        "--calibration", type=Path, nargs="+", metavar="DIR", help="folders of training pictures, to add int8"
    )
    add("-o", "--out", type=Path, required=True, metavar="FILE.safetensors|FILE.onnx")
    add("--overwrite", action="store_true", help="replace a file that holds other weights")


def _holds(path: Path, weights: Weights) -> bool:
    try:
        return read_weights(path).checksum == weights.checksum
    except InputError:
        return False


def run(args: argparse.Namespace) -> int:
    if args.out.suffix not in _WRITERS:
        raise InputError(f"The name must end in .safetensors or .onnx, and {args.out} does not.")
    is_checkpoint = args.config or (args.weights and args.weights.suffix == ".pth")
    if is_checkpoint and not (args.config and args.weights):
        raise InputError("A checkpoint is exported with both --config and --weights.")
    source = args.weights or BUNDLED_WEIGHTS
    if args.out.resolve() == source.resolve():
        raise InputError(f"{args.out} is the file that is being exported. Choose another name.")
    crops = args.calibration and calibration_crops(args.calibration)
    weights = weights_of_checkpoint(args.config, source) if args.config else read_weights(source)
    if args.out.exists() and not (args.overwrite or _holds(args.out, weights)):
        raise InputError(f"{args.out} holds something else, and is kept. Pass --overwrite to replace it.")
    weights = with_graphs(weights)
    _WRITERS[args.out.suffix](with_int8(weights, crops) if crops else weights, args.out)
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB)")
    return 0
