"""Copy a folder data set with its text blurred, and with its text made small, to test those weak spots.

    python tools/hard_sets.py FOLDER -o DIR

FOLDER has images/, and masks/ or polygons/. DIR gets blurred/ and small/, each with the same two.
Their masks hold 0 for background, 1 for text and 255 for ignored pixels.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png
from eaformer.images.resizing import rescaled
from eaformer.labels.masks import IGNORE, TEXT
from eaformer.labels.polygons import write_regions
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.datasets.survey import read_sample

BLUR = 1.5  # the Gaussian's deviation, in pixels
SHRINK = 0.5


def shrunk_labels(labels: np.ndarray) -> np.ndarray:
    text, ignored = (rescaled((labels == value) * np.uint8(255), SHRINK) > 127 for value in (TEXT, IGNORE))
    return np.where(ignored, IGNORE, text).astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder that does not exist yet")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists. Remove it, or choose another folder.")
    dataset = TextFolderDataset(args.folder, split=None)
    for index in range(len(dataset)):
        picture = dataset.get_data_info(index)["labelled_picture"]
        rgb, targets = read_sample(dataset, picture)
        labels, regions = targets["gt_seg_map"], targets.get("ori_regions")
        variants = {
            "blurred": (cv2.GaussianBlur(rgb, (0, 0), BLUR), labels, 1),
            "small": (rescaled(rgb, SHRINK), shrunk_labels(labels), SHRINK),
        }
        for name, (image, mask, scale) in variants.items():
            folder = args.out / name
            write_atomically(folder / "images" / f"{picture.name}.png", encode_png(image))
            if regions is None:
                write_atomically(folder / "masks" / f"{picture.name}.png", encode_png(mask))
            else:
                scaled = [replace(region, points=region.points * scale) for region in regions]
                write_regions(folder / "polygons" / f"{picture.name}.txt", scaled)


if __name__ == "__main__":
    main()
