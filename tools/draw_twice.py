"""Make a set with exact masks, by drawing web pages, PDFs and slides with and without their text.

    python tools/draw_twice.py FOLDER... -o DIR [--web N] [--pdf N] [--slides N] [--seed 0]

The folders take turns to give a random view of one of their files. DIR gets images/, masks/, and clean/ with
the textless drawings. Pictures on a page are hidden, since they may hold text. Web pages need Chromium.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from drawing.chromium import Tab, open_tab
from drawing.masks import Drawings, exact_mask
from drawing.pdf_pages import draw_pdf_page
from drawing.web_pages import draw_web_page
from PIL import Image

from eaformer.errors import InputError
from eaformer.files import find_files

WINDOWS = ((1280, 800), (1024, 768), (800, 1100))  # width and height in pixels
ZOOMS = (1, 1, 1.25, 1.5, 2)
PAGE_SIDES = (1100, 2200)  # the range of a page's longer side in pixels; A4 at 94 to 188 dpi
SLIDE_SIDES = (720, 1440)
LARGEST_VIEW = 1280  # pixels a side; larger drawings are cropped
LEAST_TEXT = 0.004  # of a view's pixels
MOST_VIEWS = 2  # of one file
TRIES = 20  # in a row without a usable view, before a folder is given up

Draw = Callable[[Path, random.Random], Drawings | None]


def random_web_view(tab: Tab, path: Path, chance: random.Random) -> Drawings:
    position = chance.choice((0, chance.random()))  # tops of pages hold the menus and large headings
    return draw_web_page(
        tab, path, chance.choice(WINDOWS), chance.choice(ZOOMS), position, dark=chance.random() < 0.5
    )


def random_pdf_view(sides: tuple[int, int], path: Path, chance: random.Random) -> Drawings | None:
    with closing(pdfium.PdfDocument(path)) as document:
        page = document[chance.randrange(len(document))]
        drawings = draw_pdf_page(page, chance.uniform(*sides) / max(page.get_size()))
    if drawings is None:
        return None
    top, left = (chance.randint(0, max(side - LARGEST_VIEW, 0)) for side in drawings.picture.shape[:2])
    window = np.s_[top : top + LARGEST_VIEW, left : left + LARGEST_VIEW]
    return Drawings(**{name: pixels[window] for name, pixels in vars(drawings).items()})


def find_documents(folder: Path, kind: str) -> list[Path]:
    if kind == "web":
        return [path for path in find_files(folder, {".html"}) if path.is_file()]
    return [path for path in find_files(folder, {".pdf"}) if kind_of_pdf(path) == kind]


def kind_of_pdf(path: Path) -> str | None:
    """None for what is damaged, or is a figure and not a document."""
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            width, height = document.get_page_size(0)
            return None if len(document) < 2 else "slides" if width > height else "pdf"
    except (pdfium.PdfiumError, FileNotFoundError):
        return None


def views(
    folders: Sequence[Path], kind: str, draw: Draw, chance: random.Random
) -> Iterator[tuple[str, Drawings, np.ndarray]]:
    """A folder's name, drawings and their mask, until no folder gives a usable new view."""
    documents = {folder: paths for folder in folders if (paths := find_documents(folder, kind))}
    seen: set[int] = set()
    uses: Counter[Path] = Counter()
    while documents:
        for folder, paths in list(documents.items()):
            for path in chance.choices(paths, k=TRIES):
                drawings = draw(path, chance) if uses[path] < MOST_VIEWS else None
                mask = None if drawings is None else exact_mask(drawings)
                if drawings is None or mask is None or mask.mean() < LEAST_TEXT:
                    continue
                if (key := hash(mask.tobytes())) not in seen:
                    seen.add(key)
                    uses[path] += 1
                    yield folder.name, drawings, mask
                    break
            else:
                del documents[folder]


def write_views(args: argparse.Namespace, kind: str, draw: Draw) -> None:
    wanted, written = getattr(args, kind), 0
    chance = random.Random(f"{kind} {args.seed}")
    for source, drawings, mask in islice(views(args.folders, kind, draw, chance), wanted):
        parts = {"masks": mask.astype(np.uint8) * 255, "clean": drawings.clean, "images": drawings.picture}
        for part, pixels in parts.items():
            (args.out / part).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(
                args.out / part / f"{kind}_{written:03}_{source}.png", compress_level=3
            )
        written += 1
    if written < wanted:
        raise InputError(f"The folders gave only {written} of the {wanted} views asked for with --{kind}.")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", metavar="FOLDER", help="holds HTML or PDF files at any depth")
    add("-o", "--out", type=Path, required=True, metavar="DIR")
    add("--web", type=int, default=0, metavar="N", help="views of web pages")
    add("--pdf", type=int, default=0, metavar="N", help="views of upright PDF pages")
    add("--slides", type=int, default=0, metavar="N", help="views of PDF pages that are wider than high")
    add("--seed", type=int, default=0)
    args = parser.parse_args()
    if min(args.web, args.pdf, args.slides) < 0 or not (args.web or args.pdf or args.slides):
        parser.error("say how many views to draw, with --web, --pdf or --slides")
    return args


def main() -> None:
    args = parse_arguments()
    write_views(args, "pdf", partial(random_pdf_view, PAGE_SIDES))
    write_views(args, "slides", partial(random_pdf_view, SLIDE_SIDES))
    if args.web:
        with open_tab() as tab:
            write_views(args, "web", partial(random_web_view, tab))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
