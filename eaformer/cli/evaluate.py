"""Score any tool's masks against labelled masks or polygons."""

import argparse
import json
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError
from ..files import write_atomically
from ..images.pictures import encode_png
from ..labels.label_formats import LABEL_FORMATS
from ..labels.pairing import LabelledPicture, raise_problems
from ..scoring.error_pictures import LEGEND, draw_errors
from ..scoring.folders import FolderComparison
from ..scoring.scores import Counts, picture_score, scores
from .label_options import add_label_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predicted", type=Path, metavar="PREDICTED", help="folder of predicted masks")
    parser.add_argument(
        "labelled",
        type=Path,
        metavar="LABELLED",
        help="folder of masks or polygon files, or a split's folder with masks/ or polygons/ in it",
    )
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
        if args.out and args.out.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{args.out} is inside {folder}, where drawings would pass for masks. Move it out."
            )
    folders = FolderComparison(
        args.predicted, args.labelled, args.label_format, args.predicted_format, args.label_orientation
    )
    counted = _count_all(folders)
    worst = sorted(counted, key=lambda item: picture_score(item[1])[1])[: args.worst]
    if args.out:
        for prediction, _ in worst:
            drawing = draw_errors(folders.compare(prediction))
            write_atomically(args.out / f"{prediction.name}.errors.png", encode_png(drawing))
    totals = scores([counts for _, counts in counted])
    details: dict[str, Any] = {
        "pictures": len(counted),
        "predictions_without_labels": len(folders.unlabelled),
        "label_format": folders.label_format,
        "predicted_format": folders.predicted_format,
        "worst": [dict([("name", prediction.name), picture_score(counts)]) for prediction, counts in worst],
    }
    print(json.dumps(totals | details, indent=2) if args.json else _as_text(totals, details, args.out))
    return 0


def _count_all(folders: FolderComparison) -> list[tuple[LabelledPicture, Counts]]:
    counted, problems = [], []
    for prediction in tqdm(folders.predictions, unit="picture", disable=None, leave=False):
        try:
            counted.append((prediction, folders.compare(prediction).counts()))
        except InputError as error:
            problems.append(str(error))
    raise_problems(problems)
    return counted


def _as_text(totals: dict[str, float], details: dict[str, Any], out: Path | None) -> str:
    lines = [
        f"Pictures: {details['pictures']}. Predictions read as {details['predicted_format']}, "
        f"labels as {details['label_format'] or 'polygons'}."
    ]
    if unlabelled := details["predictions_without_labels"]:
        lines.append(f"Predictions without a label, not scored: {unlabelled}.")
    lines += ["", *(f"{name:<16}{value:6.2f}" for name, value in totals.items())]
    if details["worst"]:
        lines += ["", "Worst pictures:"]
    for picture in details["worst"]:
        (_, name), (score, value) = picture.items()
        lines.append(f"  {score} {value:6.2f}  {name}")
    if out:
        lines += ["", f"Their errors are drawn in {out}: {LEGEND}."]
    return "\n".join(lines)
