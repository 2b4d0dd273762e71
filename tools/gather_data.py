"""Turn public repositories into the folder data sets that the bundled weights are trained on.

    python tools/gather_data.py --clones DIR --base DIR -o DIR [--keep-out DIR ...] [--only NAME ...]

Run it again to go on after an interruption. docs/scoreboard.md lists the sets, their makers and their terms.
"""

import argparse
import logging
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from gathering import sources
from gathering.added_labels import read_added_labels
from gathering.duplicates import Fingerprint, find_duplicates
from gathering.samples import Sample, store_labelled, store_unlabelled
from gathering.splitting import choose_held_back
from tqdm import tqdm

from eaformer.files import write_atomically
from eaformer.images.pictures import find_pictures

NAMES = [*sources.LABELLED, *sources.UNLABELLED, "fonts"]

logger = logging.getLogger(__name__)


def gather_labelled(
    name: str, samples: Iterable[Sample], folder: Path, kept_out: Sequence[Fingerprint]
) -> None:
    """Write folder/train and folder/val, without the pictures that show the same as one of `kept_out`."""
    train, val = folder / "train", folder / "val"
    shutil.rmtree(val, ignore_errors=True)  # an interrupted run may have begun to move pictures there
    added = read_added_labels(name)
    for sample in tqdm(samples, disable=None):
        store_labelled(sample, train, added.get(sample.name, ()))
    pictures = [Fingerprint(path) for path in find_pictures(train / "images")]
    leaks = dict(find_duplicates(pictures, kept_out))
    for path, original in leaks.items():
        logger.info("Left out %s, which shows the same as %s.", path.name, original)
    pictures = [picture for picture in pictures if picture.path not in leaks]
    duplicates = [(first.stem, second.stem) for first, second in find_duplicates(pictures, pictures)]
    held_back = choose_held_back([picture.path.stem for picture in pictures], duplicates)
    left_out = {path.stem for path in leaks}
    for path in sorted(train.glob("*/*")):  # pictures before their labels, so that none stays unlabelled
        if path.stem in left_out:
            path.unlink()
        elif path.stem in held_back:
            (val / path.parent.name).mkdir(parents=True, exist_ok=True)
            path.rename(val / path.relative_to(train))


def gather(name: str, folders: sources.Folders, folder: Path, kept_out: Sequence[Fingerprint]) -> None:
    if name in sources.LABELLED:
        gather_labelled(name, sources.LABELLED[name](folders), folder, kept_out)
    elif name in sources.UNLABELLED:
        for sample in tqdm(sources.UNLABELLED[name](folders), disable=None):
            store_unlabelled(sample, folder)
    else:
        for file_name, font in sources.fonts(folders):
            write_atomically(folder / file_name, font)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--clones", type=Path, required=True, metavar="DIR", help="git clones; missing ones are cloned here")
    add(
        "--base",
        type=Path,
        required=True,
        metavar="DIR",
        help="holds backgrounds, documents/train and scene-boxes/train",
    )
    add("-o", "--out", type=Path, required=True, metavar="DIR", help="gets a folder for each set")
    add(
        "--keep-out",
        type=Path,
        nargs="+",
        default=[],
        metavar="DIR",
        help="folders of scoring pictures, whose duplicates are left out of the labelled sets",
    )
    add("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES))
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    kept_out = [Fingerprint(path) for folder in args.keep_out for path in find_pictures(folder)]
    for name in args.only:
        finished = args.out / name
        if not finished.exists():
            unfinished = finished.with_name(f".{finished.name}.partial")
            gather(name, sources.Folders(args.clones, args.base), unfinished, kept_out)
            unfinished.rename(finished)
        logger.info("%s is ready.", finished)


if __name__ == "__main__":
    main()
