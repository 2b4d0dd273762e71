"""Read a data set as training would, describe it, and list all its problems."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eaformer.cli.label_options import add_label_arguments, given_label_options
from eaformer.errors import InputError
from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png
from eaformer.labels.layout import require_outside, splits_of

from ..datasets.in_configs import sets_in_config
from ..datasets.sheet import draw_sheet
from ..datasets.survey import Survey, leaks, survey_set


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA", help="the data set's folder")
    parser.add_argument("--config", type=Path, help="check the sets that this config reads, in DATA if given")
    parser.add_argument("-o", "--out", type=Path, metavar="DIR", help="draw a sheet of each split here")
    add_label_arguments(parser)


def _sets(args: argparse.Namespace) -> list[dict]:
    options = given_label_options(args) | ({"data_root": args.data} if args.data else {})
    if args.config:
        return sets_in_config(args.config, options)
    if args.data is None:
        raise InputError("Name a data set's folder, or a config with --config.")
    if args.out:
        require_outside(args.out, args.data)
    return [dict(type="TextFolderDataset", split=split, **options) for split in splits_of(args.data)]


def _describe(found: Survey) -> Iterator[str]:
    pictures = found.pictures
    masks = [measured for measured in pictures if measured.picture.mask]
    outlined = [measured for measured in pictures if not measured.picture.mask]
    yield f"{found.dataset.place}: {len(pictures)} usable pictures"
    if pictures:
        by_size = sorted((measured.shape for measured in pictures), key=np.prod)
        sizes = (f"{width}×{height}" for height, width in (by_size[i] for i in (0, len(by_size) // 2, -1)))
        yield "  Smallest {}, median {}, largest {}".format(*sizes)
        yield f"  {sum(not measured.text for measured in pictures)} without text"
    for group, kind, what in (
        (masks, f"masks in label format {found.dataset.label_format}", "text"),
        (outlined, "polygons only", found.dataset.reader.shapes),
    ):
        if pixels := sum(measured.shape[0] * measured.shape[1] for measured in group):
            text, ignored = sum(m.text for m in group) / pixels, sum(m.ignored for m in group) / pixels
            yield f"  {len(group)} with {kind}: {text:.1%} of the pixels are {what}, {ignored:.1%} ignored"
    yield from (f"  Warning: {warning}" for warning in found.warnings)
    yield from (f"  Problem: {problem}" for problem in found.problems)


def run(args: argparse.Namespace) -> int:
    surveys, drawn = [], list[str]()
    for settings in _sets(args):
        surveys.append(found := survey_set(settings))
        print("\n".join(_describe(found)))
        if args.out and found.pictures:
            drawn.append(split := found.dataset.split or "all")
            path = args.out / f"sheet_{split}{drawn.count(split) if drawn.count(split) > 1 else ''}.png"
            write_atomically(path, encode_png(draw_sheet(found)))
            print(f"  Drawn in {path}")
    leaked = list(leaks(surveys))
    for leak in leaked:
        print(f"Problem: {leak}")
    problems = len(leaked) + sum(len(found.problems) for found in surveys)
    print(f"Problems: {problems}" if problems else "No problems.")
    return 1 if problems else 0
