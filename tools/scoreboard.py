"""Score any weights on several sets, and print a Markdown table with 95% bootstrap intervals.

    python tools/scoreboard.py FOLDER... [--weights FILE] [--only SET ...] [--sheets DIR] [--json]
    python tools/scoreboard.py --held-back DATA

A folder's labels decide its measures, which docs/scoreboard.md defines. Choose settings with --held-back.
"""

import argparse
import json
import sys
from dataclasses import asdict, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from scoreboards.measures import Result, estimate_all
from scoreboards.sets import ScoringSet, name_of, open_set
from scoreboards.sheets import ErrorSheet
from scoreboards.word_matching import match_words
from tqdm import tqdm

from eaformer import Predictor
from eaformer.errors import InputError
from eaformer.labels.alignment import read_frame
from eaformer.scoring.folders import Comparison

WORD_SETS = ("signs*", "hindi", "icdar15")  # other sets have one polygon for a whole line


def score_set(
    predictor: Predictor, scoring_set: ScoringSet, with_words: bool, sheets: Path | None
) -> dict[str, Any]:
    kind, results, sheet = scoring_set.kind, [], ErrorSheet()
    for picture in tqdm(scoring_set.pictures, desc=scoring_set.name, disable=None, leave=False):
        labels, regions = scoring_set.reader.read(picture, read_frame(picture.path))
        prediction = predictor(picture.path)
        comparison = Comparison(prediction.mask > 0, labels, regions or (), picture.path)
        words = None
        if with_words and kind == "polygons":
            words = match_words([word.polygon for word in prediction.words], comparison.regions)
        results.append(Result(picture.name, prediction.mask.size, comparison.counts(), words))
        sheet.offer(results[-1].score(kind), picture.name, comparison)
    if sheets:
        sheet.save(sheets / f"{scoring_set.name.replace('/', '-')}.png")
    return {
        "set": scoring_set.name,
        "measures": {name: asdict(estimate) for name, estimate in estimate_all(kind, results).items()},
        "pictures": {result.name: result.score(kind) for result in results},
    }


def table_rows(report: dict[str, Any]) -> str:
    rows = []
    for measure, estimate in report["measures"].items():
        interval = "{:.1f} to {:.1f}".format(*estimate["interval"]) if estimate["interval"] else ""
        cells = report["set"], len(report["pictures"]), measure, f"{estimate['value']:.1f}", interval
        rows.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(rows)


def is_named(name: str, pattern: str) -> bool:
    """``documents`` and ``doc*`` both name ``documents/val``."""
    return fnmatch(name, pattern) or fnmatch(name.split("/")[0], pattern)


def choose_folders(args: argparse.Namespace) -> list[Path]:
    folders = list(args.folders)
    if args.held_back:
        if not (splits := sorted(args.held_back.glob("[!.]*/val"))):
            raise InputError(f"{args.held_back} holds no set with a val split.")
        folders += splits
    names = [name_of(folder) for folder in folders]
    for pattern in args.only:
        if not any(is_named(name, pattern) for name in names):
            raise InputError(f"No set is named {pattern}. The sets are {', '.join(names)}.")
    return [folder for folder in folders if any(is_named(name_of(folder), pattern) for pattern in args.only)]


def spread_sample(scoring_set: ScoringSet, limit: int | None) -> ScoringSet:
    """Evenly through the set, since names sort by source or script."""
    pictures = scoring_set.pictures
    wanted = min(limit or len(pictures), len(pictures))
    return replace(scoring_set, pictures=[pictures[i * len(pictures) // wanted] for i in range(wanted)])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("folders", type=Path, nargs="*", metavar="FOLDER", help="a scoring set")
    add("--held-back", type=Path, metavar="DATA", help="score every DATA/NAME/val")
    add("--only", nargs="+", action="extend", metavar="SET", help="score only these; * is a wildcard")
    add("--limit", type=int, metavar="N", help="score at most this many pictures of each set")
    add(
        "--words",
        nargs="*",
        default=WORD_SETS,
        metavar="SET",
        help=f"the sets whose polygons are single words (default: {' '.join(WORD_SETS)})",
    )
    add("--weights", type=Path, metavar="FILE", help="(default: the bundled weights)")
    add("--precision", default="auto", help="as for eaformer predict, like the next three")
    add("--threshold", type=float, default=0.5)
    add("--scale", type=float)
    add("--threads", type=int)
    add("--sheets", type=Path, metavar="DIR", help="draw each set's worst errors here")
    add("--json", action="store_true", help="print JSON, with every picture's score")
    args = parser.parse_args()
    args.only = args.only or ["*"]
    if not (args.folders or args.held_back):
        parser.error("name a folder to score, or --held-back DATA")
    if args.limit is not None and args.limit < 1:
        parser.error("--limit must be 1 or more")
    return args


def main() -> None:
    args = parse_arguments()
    # All sets are opened first, so that a mistake in the last one does not cost the whole run.
    sets = [spread_sample(open_set(folder), args.limit) for folder in choose_folders(args)]
    predictor = Predictor(
        args.weights,
        threshold=args.threshold,
        scale=args.scale,
        precision=args.precision,
        threads=args.threads,
    )
    reports = (
        score_set(predictor, one, any(is_named(one.name, pattern) for pattern in args.words), args.sheets)
        for one in sets
    )
    if args.json:
        print(json.dumps(list(reports), indent=2))
        return
    print("| Set | Pictures | Measure | Percent | 95% interval |\n|---|---|---|---|---|")
    for report in reports:
        print(table_rows(report), flush=True)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
