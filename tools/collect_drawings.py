"""Gather drawings without text from Debian's openclipart-png package, for the generator's `drawings`.

    python tools/collect_drawings.py -o DIR

The Open Clip Art Library is in the public domain. Its drawings are model-screened, so a little text remains.
"""

import argparse
import re
from pathlib import Path

import cv2
from PIL import Image
from tqdm import tqdm

from eaformer import Predictor
from eaformer.images.decoding import decoding, open_image
from eaformer.images.pictures import find_pictures

TOPICS = (
    "animals buildings containers decorations food people plants recreation/holiday recreation/party "
    "recreation/religion recreation/sports recreation/toys shapes/arrows shapes/callouts special/patterns "
    "signs_and_symbols/map_symbols signs_and_symbols/weather tools transportation/vehicles"
)
LETTERED = re.compile(r"text|word|letter|number|logo|label|sign|card|banner|happy|merry|info|park")
LONGEST_SIDE = 320
LARGEST_PICTURE = 4_000_000  # pixels; a few are hundreds of times larger
SURE = 0.97  # drawings that only half fool the model are the ones worth training on


def read_drawing(path: Path) -> Image.Image | None:
    with open_image(path) as image, decoding(path):
        if LETTERED.search(path.stem) or image.width * image.height > LARGEST_PICTURE:
            return None
        drawing = image.convert("RGBA")
    drawing = drawing.crop(drawing.getbbox())
    drawing.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
    return drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("--library", type=Path, default="/usr/share/openclipart/png")
    args = parser.parse_args()
    folders = [args.library / topic for topic in TOPICS.split() if (args.library / topic).is_dir()]
    if not folders:
        parser.error(f"{args.library} holds no clip art. Install the package openclipart-png.")
    args.out.mkdir(parents=True, exist_ok=True)
    predictor = Predictor(threshold=SURE, scale=0.8)
    for path in tqdm([path for folder in folders for path in find_pictures(folder)], disable=None):
        drawing = read_drawing(path)
        if drawing is not None and cv2.connectedComponents(predictor(drawing).mask)[0] - 1 < 3:
            drawing.save(args.out / path.name, compress_level=1)
    print(f"{len(find_pictures(args.out))} drawings are in {args.out}")


if __name__ == "__main__":
    main()
