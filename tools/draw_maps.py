"""Draw contour maps, a kind of picture that the bundled weights have not learned from, to measure tuning.

    python tools/draw_maps.py -o DIR [-n 40]

DIR/with_masks and DIR/with_polygons hold the same N maps, with exact masks and with only boxes round the
words. DIR/test holds half as many other maps, with masks.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png
from eaformer.labels.polygons import write_regions
from eaformer.labels.regions import Region
from mmseg_eaformer.models.area_target import area_from_mask

_SYLLABLES = "ber", "ton", "ley", "al", "wick", "mor", "den", "ish", "ham", "ock", "fell", "sta"


def _plot(random: np.random.Generator) -> tuple[Figure, list[Text]]:
    figure = Figure((6.4, 4.8), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    heights = cv2.resize(random.uniform(100, 900, (6, 8)), (160, 120), interpolation=cv2.INTER_CUBIC)
    axes.contourf(heights, 7, cmap="terrain", alpha=0.45, hatches=[None, "..", None, None, "//", None])
    contours = axes.contour(heights, 9, colors="saddlebrown", linewidths=1)
    labels = list(axes.clabel(contours, fontsize=random.uniform(8, 11)))
    for _ in range(5):
        road = random.uniform((0, 0), (160, 120)) + random.normal(0, 9, (25, 2)).cumsum(axis=0)
        axes.plot(*road.T, color="black", linewidth=1, linestyle=random.choice(["-", "--"]))
    for cell in random.permutation(20)[:12]:  # a grid, so that names seldom overlap
        x, y = np.add((cell % 4 * 40, cell // 4 * 24), random.uniform(3, 12, 2))
        name = "".join(random.choice(_SYLLABLES, random.integers(2, 4))).title()
        axes.plot(x - 2, y, marker=random.choice(list("ox+^")), color="black", fillstyle="none")
        font = dict(family="STIXGeneral", style="italic", size=random.uniform(11, 17))
        labels.append(axes.text(x, y, name, font, rotation=random.normal(0, 20)))
    axes.set(xlim=(0, 159), ylim=(0, 119))
    return figure, labels


def draw_map(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """RGB, and the pixels that letters cover by half or more."""
    figure, labels = _plot(np.random.default_rng(seed))
    canvas, drawings = FigureCanvasAgg(figure), []
    for next_colour in ("black", "white", "white"):
        canvas.draw()
        drawings.append(np.array(canvas.buffer_rgba())[..., :3])
        for label in labels:
            label.set_color(next_colour)
    picture, black, white = drawings
    return picture, cv2.subtract(white, black)[..., 1] > 127


def _word_boxes(mask: np.ndarray) -> list[Region]:
    words = cv2.findContours(area_from_mask(mask.view(np.uint8)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [Region(cv2.boxPoints(cv2.minAreaRect(word))) for word in words[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("-n", type=int, default=40, help="maps to train on (default: 40)")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists. Remove it, or choose another folder.")
    for seed in range(args.n + args.n // 2):
        picture, mask = draw_map(seed)
        folder = args.out / ("with_masks" if seed < args.n else "test")
        write_atomically(folder / f"images/{seed}.png", encode_png(picture))
        write_atomically(folder / f"masks/{seed}.png", encode_png(mask))
        if seed < args.n:
            write_atomically(args.out / f"with_polygons/images/{seed}.png", encode_png(picture))
            write_regions(args.out / f"with_polygons/polygons/{seed}.txt", _word_boxes(mask))


if __name__ == "__main__":
    main()
