"""Compare ways of erasing text, by how near they come to the same pictures without it.

    python tools/score_erasing.py --pairs DIR          # DIR/images and DIR/clean, and perhaps DIR/masks
    python tools/score_erasing.py --photos DIR         # generated scenes over these photos without text
    python tools/score_erasing.py --jpeg               # generated print on white, saved as JPEG

"left" counts the pixels more than --levels from the clean picture, as a share of those before erasing.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from eaformer import Predictor
from eaformer.editing.effects import find_effects
from eaformer.editing.erasing import erase
from eaformer.editing.ground import fit_ground, largest_channel, sample
from eaformer.editing.interpolation import interpolate
from eaformer.editing.letters import find_pieces, placed, widened
from eaformer.images.morphology import dilate, dilate_round
from eaformer.images.pictures import find_pictures, read_picture
from eaformer.synthesis.generator import SceneGenerator, sample_seed

BEST_PSNR = 60.0  # dB, or one exact result would make the mean infinite
SCENE_SIZE = (320, 320)
KINDS_OVER_PHOTOS = ("caption", "watermark", "caption", "sign")


class Pair(NamedTuple):
    picture: np.ndarray
    clean: np.ndarray
    mask: np.ndarray | None


def pairs_in(folder: Path) -> Iterator[Pair]:
    for path in find_pictures(folder / "images"):
        clean, mask = (next((folder / part).glob(f"{path.stem}.*"), None) for part in ("clean", "masks"))
        if clean is None:
            raise SystemExit(f"{folder / 'clean'} has no picture called {path.stem}.")
        yield Pair(read_picture(path), read_picture(clean), read_picture(mask)[..., 0] > 0 if mask else None)


def scenes(photos: Path, count: int, seed: int) -> Iterator[Pair]:
    generator = SceneGenerator(SCENE_SIZE, photos)
    for index in range(count):
        kind = KINDS_OVER_PHOTOS[index % len(KINDS_OVER_PHOTOS)]
        scene = generator.generate(sample_seed(seed, index), False, with_clean=True, kind=kind)
        assert scene.clean is not None
        yield Pair(scene.image, scene.clean, scene.mask > 0)


def jpeg_prints(count: int, seed: int) -> Iterator[Pair]:
    rng, white = np.random.default_rng(seed), np.full((160, 480, 3), 255, np.uint8)
    for _ in range(count):
        drawn, scale = white.copy(), rng.uniform(0.7, 1.2)
        for row, line in enumerate(("Meet me by the harbour", "at half past seven")):
            cv2.putText(
                drawn, line, (20, 60 + 45 * row), cv2.FONT_HERSHEY_DUPLEX, scale, (0, 0, 0), 2, cv2.LINE_AA
            )
        encoded = cv2.imencode(".jpg", drawn, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 96))])[1]
        yield Pair(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)), white, drawn[..., 0] < 128)


def fixed_margin(mask: np.ndarray) -> np.ndarray:
    """A fixed margin: each letter grown by 2 pixels and 0.35 of its stroke width."""
    hole = np.zeros(mask.shape, bool)
    for piece in find_pieces(mask.view(np.uint8)):
        reach = min(math.floor(2 + 0.35 * piece.stroke_width), 24)
        box = widened(piece.box, reach, mask.shape)
        hole[box] |= dilate_round(placed(piece.pixels, piece.box, box), reach)
    return hole


def inpaint(method: int, picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return cv2.inpaint(picture, hole.view(np.uint8), 3, method)


def fitted_fill(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    pixels = picture.astype(np.uint8)
    return np.dstack(list(fit_ground(pixels, *sample(dilate(hole, 1) & ~hole)).planes(pixels)))


FILLS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "Navier-Stokes": partial(inpaint, cv2.INPAINT_NS),
    "Telea": partial(inpaint, cv2.INPAINT_TELEA),
    "fitted ground": partial(erase, fill=fitted_fill),
    "without the network": partial(erase, fill=interpolate),
    "default": erase,
}


def results(picture: np.ndarray, mask: np.ndarray) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each way's name, its picture, and the processor's seconds."""
    yield "not erased", picture, 0
    start = time.process_time()
    yield "a fixed margin", FILLS["Navier-Stokes"](picture, fixed_margin(mask)), time.process_time() - start
    start = time.process_time()
    hole = find_effects(picture, mask)
    finding = time.process_time() - start
    for name, fill in FILLS.items():
        start = time.process_time()
        yield name, fill(picture, hole), finding + time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--pairs", type=Path)
    source.add_argument("--photos", type=Path)
    source.add_argument("--jpeg", action="store_true")
    parser.add_argument("--count", type=int, default=60, help="of generated pictures")
    parser.add_argument("--seed", type=int, default=900)
    parser.add_argument("--levels", type=int, default=30)
    parser.add_argument("--true-masks", action="store_true", help="in place of predicted ones")
    args = parser.parse_args()
    if args.pairs:
        pairs = pairs_in(args.pairs)
    else:
        pairs = (
            scenes(args.photos, args.count, args.seed) if args.photos else jpeg_prints(args.count, args.seed)
        )
    predictor = None if args.true_masks else Predictor()

    scores: dict[str, list[tuple[float, int, float]]] = {}
    for picture, clean, truth in pairs:
        mask = truth if predictor is None else predictor(picture).mask > 0
        if mask is None:
            parser.error("--true-masks needs a mask for every picture.")
        for name, erased, seconds in results(picture, mask):
            wrong = np.count_nonzero(largest_channel(cv2.absdiff(erased, clean)) > args.levels)
            scores.setdefault(name, []).append((min(cv2.PSNR(erased, clean), BEST_PSNR), int(wrong), seconds))
    wrong_before = np.mean(scores["not erased"], axis=0)[1]
    print(f"{len(scores['not erased'])} pictures{'':10} mean PSNR    left      ms")
    for name, rows in scores.items():
        psnr, left, seconds = np.mean(rows, axis=0)
        print(f"{name:22}{psnr:9.2f}{left / wrong_before:8.1%}{1000 * seconds:8.1f}")


if __name__ == "__main__":
    main()
