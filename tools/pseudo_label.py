"""Draw model-labelled strokes for pictures that have only polygons, as `eaformer train` does.

    python tools/pseudo_label.py DATA/train -o OUT [--weights FILE]

OUT gets masks of 0 for background, 1 for text and 255 for unsure.
Give it to TextFolderDataset as drawn_masks.
"""

import argparse
from pathlib import Path

from eaformer.labels.pairing import raise_problems
from mmseg_eaformer.datasets.survey import survey_set
from mmseg_eaformer.tuning.drawn_masks import SOURCES, draw_strokes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path, help="a folder with images/ and polygons/")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a new folder, or one to complete")
    parser.add_argument("--weights", type=Path, help="default: the bundled weights")
    args = parser.parse_args()
    if args.out.exists() and not (args.out / SOURCES).exists():
        parser.error(f"{args.out} was not made by this tool. Remove it, or choose another folder.")
    found = survey_set(dict(type="TextFolderDataset", data_root=args.split, split=None))
    raise_problems(found.problems)
    draw_strokes(found, args.out, args.weights)


if __name__ == "__main__":
    main()
