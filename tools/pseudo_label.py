"""Give pictures that have only polygons model-labelled stroke masks, to train on.

    python tools/pseudo_label.py DATA/train -o OUT/train [--weights FILE]

OUT/train gets masks/ (0 background, 1 text, 255 unsure) and links to the images and polygons. Each word is
predicted at the size that suits the model. Where its two colours part cleanly and agree with the
prediction, they draw the strokes, which mends letters that the model left hollow or missed.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmseg_eaformer import Predictor
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.evaluation.mask_scores import within
from mmseg_eaformer.inference.tiling import resized
from mmseg_eaformer.io.files import write_atomically
from mmseg_eaformer.io.masks import BACKGROUND, IGNORE, TEXT
from mmseg_eaformer.io.pictures import encode_png
from mmseg_eaformer.io.regions import Region, fill_regions

LINE_HEIGHTS = (26, 56)  # pixels at which each word is shown to the model
PLAUSIBLE_COVERAGE = (0.1, 0.75)
CLEAN_SPLIT = 0.72  # share of the colour variance that lies between ink and ground


def word_logits(predictor: Predictor, crop: np.ndarray, line_height: float) -> np.ndarray:
    passes = []
    for height in LINE_HEIGHTS:
        scale = min(height / line_height, 2.5)
        shape = max(round(crop.shape[0] * scale), 1), max(round(crop.shape[1] * scale), 1)
        passes.append(resized(predictor(resized(crop, shape)).logits, crop.shape))
    return np.mean(passes, axis=0)


def colour_strokes(
    crop: np.ndarray, near: np.ndarray, inside: np.ndarray, seeds: np.ndarray
) -> np.ndarray | None:
    """The pixels nearer to the colour of ``seeds`` than to that of the ground, if the two part cleanly."""
    colours = crop.astype(np.float32)
    if not (inside & ~seeds).any():
        return None
    ink, ground = np.median(colours[seeds], axis=0), np.median(colours[inside & ~seeds], axis=0)
    inkiness = (colours - ground) @ (ink - ground) / max(float(np.square(ink - ground).sum()), 1)
    inked = inkiness > 0.5
    # Shapes that run far out of the polygon are frames, edges or neighbours.
    count, shapes = cv2.connectedComponents(inked.view(np.uint8))
    held = np.bincount(shapes[inside], minlength=count) > 0.7 * np.bincount(shapes.ravel(), minlength=count)
    strokes = inked & held[shapes] & near
    parts = [colours[inside & side] for side in (inked, ~inked)]
    if min(map(len, parts)) == 0 or (strokes & seeds).sum() < 0.6 * (strokes | seeds).sum():
        return None
    scatter = sum(part.var(axis=0).sum() * len(part) for part in parts) / inside.sum()
    return strokes if scatter < (1 - CLEAN_SPLIT) * colours[inside].var(axis=0).sum() else None


def label_word(predictor: Predictor, rgb: np.ndarray, word: Region, labels: np.ndarray) -> str:
    """Fill in the word's part of ``labels``, and say what drew it."""
    line_height = max(min(cv2.minAreaRect(word.points)[1]), 1)
    left, top = np.maximum(word.corner_pixels.min(axis=0) - round(0.7 * line_height), 0)
    right, bottom = np.maximum(word.corner_pixels.max(axis=0) + round(0.7 * line_height) + 1, 0)
    crop, target = rgb[top:bottom, left:right], labels[top:bottom, left:right]
    if crop.size == 0:
        return "nothing"
    inside = fill_regions(np.zeros_like(target), [Region(word.points - (left, top))], 1).view(bool)
    near = within(max(3, round(0.1 * line_height)), inside)
    logits = word_logits(predictor, crop, line_height)
    seeds = inside & (logits > 0)
    if not PLAUSIBLE_COVERAGE[0] < seeds.sum() / max(inside.sum(), 1) < PLAUSIBLE_COVERAGE[1]:
        return "nothing"

    strokes = colour_strokes(crop, near, inside, seeds)
    if strokes is None:  # only trust the ground beside strokes: further off, a letter may have been missed
        text = near & (logits > 0.7)
        ground = near & (logits < -1.5) & within(max(2, round(0.12 * line_height)), text)
    else:
        text, ground = strokes, near & ~strokes & (logits < 1)
    target[ground & (target == IGNORE)] = BACKGROUND
    target[text] = TEXT
    return "model" if strokes is None else "colour"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path, help="a folder with images/ and polygons/")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("--weights", type=Path, help="default: the bundled weights")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists. Remove it, or choose another folder.")

    predictor = Predictor(args.weights, scale=1)
    loaders = [dict(type="mmseg.LoadImageFromFile"), dict(type="mmseg.LoadAnnotations")]
    dataset = TextFolderDataset(args.split, split=None, pipeline=loaders)
    drawn_by = Counter[str]()
    for index in tqdm(range(len(dataset)), unit="picture", disable=None):
        sample = dataset[index]
        rgb, labels = cv2.cvtColor(sample["img"], cv2.COLOR_BGR2RGB), sample["gt_seg_map"].copy()
        words = [word for word in sample.get("ori_regions", ()) if not word.ignored]
        drawn_by.update(label_word(predictor, rgb, word, labels) for word in words)
        write_atomically(args.out / "masks" / f"{sample['sample_name']}.png", encode_png(labels))
    for folder in ("images", "polygons"):
        (args.out / folder).symlink_to((args.split / folder).resolve())
    print("Words drawn by", ", ".join(f"{kind}: {count}" for kind, count in drawn_by.most_common()))


if __name__ == "__main__":
    main()
