"""Copy what the stroke network trains on at a fifth of its size, to carry it to a machine with a GPU.

    python tools/shrink_data.py DATA -o OUT

DATA is the folder of docs/model-card.md, with `mined` and `strokes`. Pictures become WebP. The system's fonts
join OUT/fonts, and all keep only the characters that the generator writes. That needs HarfBuzz's hb-subset.
"""

import argparse
import io
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from eaformer.cores import usable_cores
from eaformer.files import write_atomically
from eaformer.synthesis.font_scan import BUNDLED_FONTS
from eaformer.synthesis.fonts import SYSTEM, FontLibrary
from eaformer.synthesis.words import CHARACTERS

_PHOTOS = "signs", "hindi", "icdar15", "streets", "objects", "textless", "mined"
_WEBP_OPTIONS: dict[str, dict] = {
    **{f"{name}/train/images": dict(quality=82) for name in _PHOTOS},
    "mined/backgrounds": dict(quality=82),
    "pages/train/images": dict(quality=88),  # faint hairlines must survive
    "drawn/train/images": dict(lossless=True),
    "drawings": dict(quality=85),
}
_EMPTY_FONT = 1000  # bytes; hb-subset reports no error when it gives up
_LABELS = "*/train/polygons/*", "*/train/masks/*", "strokes/*/*.png"


def as_webp(path: Path, options: dict) -> bytes:
    with Image.open(path) as picture:
        picture.save(data := io.BytesIO(), "WEBP", **options)
    return data.getvalue()


def subset_font(path: Path, icons: Sequence[int]) -> bytes:
    """A font that HarfBuzz cannot subset is kept whole. Icons are told from letters by their names."""
    options = ["--no-hinting", "--name-IDs=*", "--output-file=-", *["--glyph-names"] * bool(icons)]
    command = ["hb-subset", str(path), f"--text={CHARACTERS}{''.join(map(chr, icons))}", *options]
    subset = subprocess.run(command, capture_output=True).stdout
    return subset if len(subset) > _EMPTY_FONT else path.read_bytes()


def jobs_for(data: Path) -> dict[Path, partial[bytes]]:
    """What makes each file of the copy."""
    jobs = {}
    for folder, options in _WEBP_OPTIONS.items():
        for path in data.glob(f"{folder}/*"):
            jobs[Path(folder, f"{path.stem}.webp")] = partial(as_webp, path, options)
    for path in (path for pattern in _LABELS for path in data.glob(pattern)):
        jobs[path.relative_to(data)] = partial(Path.read_bytes, path)
    library = FontLibrary([SYSTEM, data / "fonts"])
    icons = dict(library.icon_sets)
    for name in {*icons, *(font.path for font in library.fonts)}:
        path = Path(name)
        if path.parent != BUNDLED_FONTS:  # folders are kept, because they set how often a font is drawn
            copy = path.relative_to(data) if path.is_relative_to(data) else Path("fonts", *path.parts[1:])
            jobs[copy] = partial(subset_font, path, icons.get(name, ()))
    return jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a new folder, or one to complete")
    args = parser.parse_args()
    jobs = {args.out / name: make for name, make in jobs_for(args.data.absolute()).items()}
    missing = [path for path in jobs if not path.exists()]
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(tqdm(pool.map(lambda path: write_atomically(path, jobs[path]()), missing), disable=None))


if __name__ == "__main__":
    main()
