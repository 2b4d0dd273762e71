"""Make a training set of crops round a model's missed words and false marks.

    python tools/mine.py DATA -o OUT [--weights FILE] [--share 1]

DATA is the folder of docs/model-card.md. Only its training splits and unlabelled photos are read.
OUT/train gets the crops. OUT/backgrounds gets DATA's backgrounds, and the photos in which it sees no text.
"""

import argparse
import math
import shutil
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from mining.errors import crops_round, false_marks, missed_words, with_unlabelled_text_ignored
from mining.sightings import is_textless, look, model_labelled_regions
from tqdm import tqdm

from eaformer import Predictor
from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png, find_pictures, read_picture
from eaformer.labels.polygons import read_regions, write_regions
from eaformer.labels.regions import Region

# The most pictures that are read from each folder.
_LABELLED = dict(signs=340, hindi=390, streets=460, icdar15=400, textless=400)
_PHOTOS = 800
_LEAST_BACKGROUND = 300  # pixels a side

Sample = tuple[str, np.ndarray, Sequence[Region]]


def some_pictures(folder: Path, count: float) -> Iterator[tuple[Path, np.ndarray]]:
    paths = find_pictures(folder)
    chosen = np.random.default_rng(0).permutation(len(paths))[: math.ceil(count)]
    return ((paths[index], read_picture(paths[index])) for index in tqdm(chosen, str(folder), disable=None))


def labelled_errors(predictor: Predictor, data: Path, share: float) -> Iterator[Sample]:
    for name, count in _LABELLED.items():
        for path, rgb in some_pictures(data / name / "train/images", count * share):
            seen = look(predictor, rgb)
            labels = read_regions(path.parents[1] / "polygons" / f"{path.stem}.txt")
            regions = with_unlabelled_text_ignored(labels, seen)
            errors = missed_words(labels, seen) + false_marks(regions, seen)
            yield from _samples(f"{name}_{path.stem}", errors, rgb, regions)


def unlabelled_errors(predictor: Predictor, data: Path, share: float, backgrounds: Path) -> Iterator[Sample]:
    """On the way, it copies the photos without text into ``backgrounds``."""
    for path, rgb in some_pictures(data / "unlabelled/photos", _PHOTOS * share):
        seen = look(predictor, rgb)
        if min(rgb.shape[:2]) >= _LEAST_BACKGROUND and is_textless(seen):
            shutil.copyfile(path, backgrounds / path.name)
        regions = model_labelled_regions(seen)
        yield from _samples(f"unlabelled_{path.stem}", false_marks(regions, seen), rgb, regions)


def _samples(name: str, errors: list[Region], rgb: np.ndarray, regions: list[Region]) -> Iterator[Sample]:
    return ((f"{name}_{number}", *crop) for number, crop in enumerate(crops_round(errors, rgb, regions)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="with a judge (default: the bundled)")
    parser.add_argument("--share", type=float, default=1, help="read this share of the usual pictures")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists. Remove it, or choose another folder.")
    predictor = Predictor(args.weights)
    if not predictor.verdict:
        parser.error(f"{args.weights} has no judge, which tells false marks from unlabelled text.")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=args.out.parent) as scratch:  # so that only a whole set appears
        split, backgrounds = Path(scratch, "set/train"), Path(scratch, "set/backgrounds")
        split.mkdir(parents=True)
        shutil.copytree(args.data / "backgrounds", backgrounds, copy_function=shutil.copyfile)
        for name, rgb, regions in chain(
            labelled_errors(predictor, args.data, args.share),
            unlabelled_errors(predictor, args.data, args.share, backgrounds),
        ):
            write_atomically(split / "images" / f"{name}.png", encode_png(rgb))
            write_regions(split / "polygons" / f"{name}.txt", regions)
        split.parent.rename(args.out)


if __name__ == "__main__":
    main()
