"""Tesseract's character error rate on generated pages: as they are, after Sauvola, and after `bilevel`.

    python tools/score_ocr.py [--pages 20] [--seed 200]

It needs the program `tesseract` with its English model. The pages show passages of this project's licence.
"""

import argparse
import os
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eaformer import Predictor
from eaformer.editing.bilevel import bilevel
from eaformer.images.pictures import encode_png

FONTS = ("STIXGeneral", "DejaVuSerif", "cmr10", "DejaVuSans")  # matplotlib's, so the same everywhere
EM_PIXELS = {"clean": (20, 30), "shadowed": (18, 26), "low resolution": (12, 16)}
LINES, LINE_LENGTH = 8, 56
OVERSAMPLING = 4


def draw_page(condition: str, font: str, rng: np.random.Generator) -> tuple[np.ndarray, str]:
    """A page in RGB, and its text."""
    words = [word for word in (Path(__file__).parents[1] / "LICENSE").read_text().split() if '"' not in word]
    lines = textwrap.wrap(" ".join(words[rng.integers(20, len(words) - 400) :]), LINE_LENGTH)[:LINES]
    em = int(OVERSAMPLING * rng.uniform(*EM_PIXELS[condition]))
    face = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/{font}.ttf", em)
    sheet = Image.new("L", (int(max(map(face.getlength, lines))) + 3 * em, int((1.3 * LINES + 2) * em)))
    for row, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((1.5 * em, (1 + 1.3 * row) * em), line, 255, face)
    sheet = sheet.rotate(rng.uniform(-0.5, 0.5), Image.Resampling.BILINEAR).reduce(OVERSAMPLING)
    ink = cv2.GaussianBlur(np.asarray(sheet) / 255, (0, 0), rng.uniform(0.4, 0.9 if em > 70 else 0.55))
    page = (1 - rng.uniform(0.75, 0.92) * ink)[..., None] * rng.uniform(225, 250, 3)
    if condition == "shadowed":
        y, x = np.indices(ink.shape) / np.reshape(ink.shape, (2, 1, 1))
        edge = (x - rng.uniform(0.3, 0.7) + rng.uniform(-0.5, 0.5) * (y - 0.5)) / rng.uniform(0.01, 0.1)
        page *= (1 - rng.uniform(0.25, 0.36) * (1 + np.tanh(edge)))[..., None] * (1 - 0.2 * y[..., None])
    noisy = (
        (page + rng.normal(0, 4 if condition == "shadowed" else 2, page.shape)).clip(0, 255).astype(np.uint8)
    )
    encoded = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)), " ".join(lines)


def pages(count: int, seed: int) -> Iterator[tuple[str, np.ndarray, str]]:
    rng = np.random.default_rng(seed)
    for condition in EM_PIXELS:
        for index in range(count):
            yield condition, *draw_page(condition, FONTS[index % len(FONTS)], rng)


def sauvola(rgb: np.ndarray, window: int = 25, k: float = 0.2) -> np.ndarray:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float64)
    mean = cv2.blur(grey, (window, window))
    deviation = np.sqrt((cv2.blur(grey * grey, (window, window)) - mean * mean).clip(0))
    return grey < mean * (1 + k * (deviation / 128 - 1))


def edit_distance(first: str, second: str) -> int:
    letters, steps = np.array(list(second), "U1"), np.arange(len(second) + 1)
    row = steps
    for letter in first:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (letters != letter)))
        row = np.minimum.accumulate(row - steps) + steps  # insertions
    return int(row[-1])


def misread(picture: np.ndarray, text: str) -> int:
    """How many characters Tesseract gets wrong. A boolean picture is true on ink."""
    pixels = np.where(picture, 0, 255).astype(np.uint8) if picture.dtype == bool else picture
    read = subprocess.run(
        ["tesseract", "stdin", "stdout", "--psm", "6"],
        input=encode_png(pixels),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    return edit_distance(" ".join(read.stdout.decode().split()), text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=int, default=20, help="of each kind")
    parser.add_argument("--seed", type=int, default=200, help="bilevel's settings were chosen on seed 0")
    args = parser.parse_args()
    predictor, totals = Predictor(), {condition: np.zeros(5) for condition in EM_PIXELS}
    for condition, rgb, text in pages(args.pages, args.seed):
        logits = predictor(rgb).logits
        versions = rgb, sauvola(rgb), logits > 0, bilevel(rgb, logits)
        totals[condition] += [len(text), *(misread(version, text) for version in versions)]
    print(f"{'':16}characters  original   Sauvola      mask   bilevel")
    for condition, (characters, *errors) in totals.items():
        print(
            f"{condition:16}{characters:10.0f}" + "".join(f"{count / characters:10.2%}" for count in errors)
        )


if __name__ == "__main__":
    main()
