"""Score any tool's masks against labelled masks or polygons."""

import argparse
import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_atomically
from ..images.pictures import encode_png
from ..labels.label_formats import LABEL_FORMATS
from ..labels.layout import SPLIT_NAMES, Contents
from ..labels.reader import LabelReader
from ..scoring.error_pictures import LEGEND, draw_errors
from ..scoring.folders import FolderComparison, read_label_folder
from ..scoring.scores import picture_score, scores
from .label_options import add_label_arguments, given_label_options

_PLUGIN_NEEDS = ("torch", "mmengine", "mmcv", "mmseg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predicted", type=Path, metavar="PREDICTED", help="folder of predicted masks")
    parser.add_argument(
        "labelled",
        type=Path,
        nargs="?",
        metavar="LABELLED",
        help="a data set's folder, a folder of masks or polygon files, or a COCO or PaddleOCR file",
    )
    parser.add_argument(
        "--config", type=Path, help="use the labels that this config reads, in LABELLED if given"
    )
    parser.add_argument("--split", choices=SPLIT_NAMES, help="the split to score (with --config: test)")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("-o", "--out", type=Path, metavar="DIR", help="draw the worst pictures' errors here")
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="how many to list (default: 10)")
    add_label_arguments(parser)
    parser.add_argument(
        "--predicted-format", choices=LABEL_FORMATS, metavar="FORMAT", help="the same for the predictions"
    )


def run(args: argparse.Namespace) -> int:
    if args.worst < 0:
        raise InputError(f"--worst must be 0 or more, not {args.worst}.")
    for folder in (args.predicted, args.labelled):
        if args.out and folder and args.out.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{args.out} is inside {folder}, where drawings would pass for masks. Move it out."
            )
    labelled, reader = _labels(args)
    folders = FolderComparison(args.predicted, labelled, reader, args.predicted_format)
    counted = list(zip(folders.predictions, folders.count_all(), strict=True))
    worst = sorted(counted, key=lambda item: picture_score(item[1])[1])[: args.worst]
    if args.out:
        for prediction, _ in worst:
            drawing = draw_errors(folders.compare(prediction))
            write_atomically(args.out / f"{prediction.name}.errors.png", encode_png(drawing))
    totals = scores([counts for _, counts in counted])
    details: dict[str, Any] = {
        "pictures": len(counted),
        "predictions_without_labels": len(folders.unlabelled),
        "first_without_labels": str(folders.unlabelled[0]) if folders.unlabelled else None,
        "warnings": folders.notes,
        "label_format": folders.label_format,
        "predicted_format": folders.predicted_format,
        "worst": [dict([("name", prediction.name), picture_score(counts)]) for prediction, counts in worst],
    }
    print(json.dumps(totals | details, indent=2) if args.json else _as_text(totals, details, args.out))
    return 0


def _labels(args: argparse.Namespace) -> tuple[Contents, LabelReader]:
    if args.config is None:
        if args.labelled is None:
            raise InputError("Name a folder of labels, or a config with --config.")
        reader = LabelReader(args.label_format, args.label_orientation, args.shapes)
        return read_label_folder(args.labelled, args.split), reader
    if not all(map(find_spec, _PLUGIN_NEEDS)):
        raise InputError(
            "--config needs MMSegmentation and torch. Install them with the extra `onedl`, as in "
            '`pip install ".[onedl]"`, or name a folder of labels instead.'
        )
    options = given_label_options(args) | ({"data_root": str(args.labelled)} if args.labelled else {})
    plugin = import_module("mmseg_eaformer.datasets.in_configs")
    return plugin.labels_in_config(args.config, args.split or "test", options)


def _as_text(totals: dict[str, float], details: dict[str, Any], out: Path | None) -> str:
    lines = [
        f"Pictures: {details['pictures']}. Predictions read as {details['predicted_format']}, "
        f"labels as {details['label_format'] or 'polygons'}."
    ]
    if unlabelled := details["predictions_without_labels"]:
        example = details["first_without_labels"]
        lines.append(f"Predictions without a label, not scored: {unlabelled}, such as {example}.")
    lines += details["warnings"]
    lines += ["", *(f"{name:<16}{value:6.2f}" for name, value in totals.items())]
    if details["worst"]:
        lines += ["", "Worst pictures:"]
    for picture in details["worst"]:
        (_, name), (score, value) = picture.items()
        lines.append(f"  {score} {value:6.2f}  {name}")
    if out:
        lines += ["", f"Their errors are drawn in {out}: {LEGEND}."]
    return "\n".join(lines)
