"""Finds out what a font file holds. The answers are kept on disk, since reading a font is slow."""

import contextlib
import json
import logging
import re
import zlib
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from fontTools.ttLib import TTFont
from platformdirs import user_cache_path

from ..files import write_atomically
from .glyphs import render_glyph, stroke_width
from .shaped_words import SCRIPT_TAGS, SHAPED_ALPHABETS
from .words import CHARACTERS

BUNDLED_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_SCAN_VERSION = f"7-{zlib.crc32(CHARACTERS.encode()):x}"
_PROBES = "ABEFGHKMNPRSTUWZabdeghkmnprstuwy"
_PICTOGRAM_RANGES = [
    (0x2190, 0x2199),  # arrows
    (0x25B2, 0x25C9),  # geometric shapes
    (0x2600, 0x263E),  # weather, hands, hazards
    (0x2654, 0x2672),  # chess, cards, notes
    (0x2701, 0x2714),  # dingbats, without those that look like letters or digits
    (0x2721, 0x274B),
    (0x2794, 0x27BE),
    (0x1F300, 0x1F3B0),  # plants, food, animals, vehicles
    (0x1F400, 0x1F49F),
    (0x1F680, 0x1F6BF),
]
# Icon fonts name their glyphs, which lets us pass over the ones that show letters or digits.
_LETTERED_ICON = re.compile(
    r"alpha|numeric|format|roman|letter|text|font|lang|file|box|sign|sort|calend|curr|case|cc|logo|uni|"
    r"sleep|snooze|parking|hospital|help|question|info|alert|percent|counter|watermark|keyboard|currency|"
    r"google|microsoft|apple|face?book|twitter|linked|youtube|square|circle|translat|spell|"
    r"matrix|markdown|mail|blogg|temperature|copy|publish|plurk|pinterest|wordpress|tumblr|vimeo|skype|"
    r"glyph|\d|(^|[-_])[a-z]{1,3}($|[-_])"
)


@dataclass(frozen=True)
class FontFacts:
    family: str
    weight: int  # 400 is regular and 700 bold
    italic: bool
    coverage: str  # in hexadecimal: bit i is set if the font has CHARACTERS[i]
    likeness: float  # how much its Latin letters look like letters, up to 1
    x_height: float  # in ems
    stroke: float  # mean width, in ems
    icons: list[int]  # code points


def scan_fonts(paths: Sequence[Path]) -> dict[Path, FontFacts]:
    """The facts of every file that is a readable font."""
    store = user_cache_path("mmseg_eaformer") / f"fonts-{_SCAN_VERSION}.json"
    try:
        known = json.loads(store.read_bytes())
    except (OSError, ValueError):
        known = {}
    keys = {path: f"{path}:{path.stat().st_size}:{path.stat().st_mtime_ns}" for path in paths}
    new = {key: _read_facts(path) for path, key in keys.items() if key not in known}
    if new:
        known.update({key: facts and asdict(facts) for key, facts in new.items()})
        with contextlib.suppress(OSError):  # a read-only home costs only time
            store.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(store, json.dumps(known).encode())
    return {path: FontFacts(**known[key]) for path, key in keys.items() if known[key]}


def _read_facts(path: Path) -> FontFacts | None:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on harmless flaws of old fonts
    try:
        with path.open("rb") as file:
            font = TTFont(file, fontNumber=0, lazy=True)
            names = {code: name for code, name in font.getBestCmap().items() if name != ".notdef"}
            family = font["name"].getBestFamilyName() or path.stem
            weight = font["OS/2"].usWeightClass if "OS/2" in font else 400
            italic = bool(font["head"].macStyle & 2)
            unjoined = _unjoined_characters(font, names)
        known = _real_characters(path, [character for character in CHARACTERS if ord(character) in names])
        known -= unjoined
        has_latin = known.issuperset(_PROBES)
        x_height = render_glyph(str(path), 48, "x").bitmap.shape[0] / 48 if has_latin else 0.5
        likeness = _likeness(path) if has_latin else 0.0
        stroke = stroke_width(render_glyph(str(path), 96, "S").bitmap) / 96 if has_latin else 0.07
    except Exception:  # fontTools raises many kinds on a damaged file
        return None
    icons = [code for first, last in _PICTOGRAM_RANGES for code in range(first, last + 1) if code in names]
    if re.search("icon|awesome", family, re.IGNORECASE):
        icons = [code for code, name in names.items() if code >= 0xE000 and not _LETTERED_ICON.search(name)]
    elif re.search("last ?resort|blank", family, re.IGNORECASE):  # boxes with lettering, or nothing at all
        icons = []
    coverage = sum(1 << bit for bit, character in enumerate(CHARACTERS) if character in known)
    return FontFacts(family, weight, italic, f"{coverage:x}", likeness, x_height, stroke, icons)


def _unjoined_characters(font: TTFont, codes: Container[int]) -> set[str]:
    """The letters of scripts that the font has but cannot shape. They would come out loose."""
    present = [script for script in SCRIPT_TAGS if ord(SHAPED_ALPHABETS[script][0]) in codes]
    scripts = font["GSUB"].table.ScriptList if present and "GSUB" in font else None
    tags = {record.ScriptTag for record in scripts.ScriptRecord} if scripts else set()
    return {c for script in present if not tags & SCRIPT_TAGS[script] for c in SHAPED_ALPHABETS[script]}


def _real_characters(path: Path, claimed: list[str]) -> set[str]:
    """Display fonts fill their gaps with blanks, or with one box or logo many times over."""
    looks = {
        c: render_glyph(str(path), 16, c).bitmap.tobytes() for c in claimed if ord(c) < 0x400 or c == "€"
    }
    repeats = Counter(looks.values())
    return set(claimed) - {c for c, look in looks.items() if repeats[look] > 5 or not any(look)}


def _likeness(path: Path) -> float:
    """Mean correlation with known letters. Dingbats that sit at the letters' code points score near 0."""
    scores = (_reference_shapes() * _letter_shapes(path)).sum(axis=-1).max(axis=0)
    capitals, small_letters = scores.reshape(2, -1).mean(axis=1)
    return float(max(capitals, small_letters))


@cache
def _reference_shapes() -> np.ndarray:
    names = ("DejaVuSans", "DejaVuSans-Bold", "STIXGeneral", "STIXGeneralItalic")
    return np.stack([_letter_shapes(BUNDLED_FONTS / f"{name}.ttf") for name in names])


def _letter_shapes(path: Path) -> np.ndarray:
    bitmaps = [render_glyph(str(path), 48, letter).bitmap for letter in _PROBES]
    shapes = np.stack([cv2.resize(b, (8, 8), interpolation=cv2.INTER_AREA).ravel() for b in bitmaps])
    shapes = shapes - shapes.mean(axis=0)  # what all letters share, such as a frame, tells nothing
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6)
