"""Generate a folder data set of text pictures, with exact masks and word polygons."""

import argparse
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from ..errors import InputError
from ..synthesis import SceneGenerator, write_dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="folder to write into")
    parser.add_argument(
        "-n", "--count", type=int, required=True, metavar="N", help="pictures in all; a tenth go to val"
    )
    parser.add_argument(
        "--backgrounds", type=Path, metavar="DIR", help="photos without text (default: procedural)"
    )
    parser.add_argument(
        "--fonts",
        nargs="+",
        metavar="DIR",
        help="folders of fonts; the word 'system' stands for the system's and matplotlib's (default: system)",
    )
    parser.add_argument("--drawings", type=Path, metavar="DIR", help="clip art without text (default: none)")
    parser.add_argument(
        "--size",
        type=int,
        nargs="+",
        default=[256],
        metavar="PIXELS",
        help="one side, or height and width (default: 256)",
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same set (default: 0)")


def run(args: argparse.Namespace) -> int:
    if len(args.size) > 2:
        raise InputError(f"--size takes one side, or a height and a width, not {len(args.size)} numbers.")
    generator = SceneGenerator((args.size[0], args.size[-1]), args.backgrounds, args.fonts, args.drawings)
    samples = write_dataset(generator, args.out, args.count, args.seed)
    written = Counter(tqdm(samples, total=args.count, unit="picture", disable=None))
    print(f"{written['train']} training and {written['val']} validation pictures are in {args.out}")
    return 0
