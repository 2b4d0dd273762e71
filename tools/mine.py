"""Make a training set of crops round a model's missed words and false marks.

    python tools/mine.py DATA -o OUT [--weights FILE] [--share 1]

DATA is the folder of docs/model-card.md. Only its training splits are read.
OUT/train gets the crops. OUT/backgrounds gets DATA's backgrounds, and the photos of objects without text.
"""

import argparse
import math
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from mining.errors import crops_round, false_marks, missed_words
from tqdm import tqdm

from eaformer import Predictor
from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png, find_pictures, read_picture
from eaformer.labels.polygons import read_regions, write_regions
from eaformer.labels.regions import Region

# The most pictures that are read from each folder.
_PICTURES = dict(signs=340, hindi=390, streets=460, icdar15=400, objects=940, textless=400)
_LEAST_BACKGROUND = 300  # pixels a side

Sample = tuple[str, np.ndarray, Sequence[Region]]


def some_pictures(folder: Path, count: float) -> Iterator[tuple[Path, np.ndarray]]:
    paths = find_pictures(folder)
    chosen = np.random.default_rng(0).permutation(len(paths))[: math.ceil(count)]
    return ((paths[index], read_picture(paths[index])) for index in tqdm(chosen, str(folder), disable=None))


def errors(predictor: Predictor, data: Path, share: float) -> Iterator[Sample]:
    for name, count in _PICTURES.items():
        for path, rgb in some_pictures(data / name / "train/images", count * share):
            logits, regions = predictor.unjudged_logits(rgb)[0], _labels_of(path)
            found = missed_words(regions, logits) + false_marks(regions, logits)
            for number, crop in enumerate(crops_round(found, rgb, regions)):
                yield f"{name}_{path.stem}_{number}", *crop


def gather_backgrounds(data: Path, folder: Path) -> None:
    shutil.copytree(data / "backgrounds", folder, copy_function=shutil.copyfile)
    for path in find_pictures(data / "objects/train/images"):
        if not _labels_of(path) and min(read_picture(path).shape[:2]) >= _LEAST_BACKGROUND:
            shutil.copyfile(path, folder / path.name)


def _labels_of(picture: Path) -> Sequence[Region]:
    return read_regions(picture.parents[1] / "polygons" / f"{picture.stem}.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="default: the bundled weights")
    parser.add_argument("--share", type=float, default=1, help="read this share of the usual pictures")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists. Remove it, or choose another folder.")
    predictor = Predictor(args.weights)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=args.out.parent) as scratch:  # so that only a whole set appears
        split = Path(scratch, "set/train")
        split.mkdir(parents=True)
        for name, rgb, regions in errors(predictor, args.data, args.share):
            write_atomically(split / "images" / f"{name}.png", encode_png(rgb))
            write_regions(split / "polygons" / f"{name}.txt", regions)
        gather_backgrounds(args.data, split.with_name("backgrounds"))
        split.parent.rename(args.out)


if __name__ == "__main__":
    main()
