"""Which fonts there are, and how often each is drawn."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ..errors import InputError
from .chance import Chance
from .font_scan import BUNDLED_FONTS, FontFacts, scan_fonts
from .words import ALPHABETS, CHARACTERS

SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/share/texmf/fonts/opentype",
    "/usr/local/share/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
)
_SUFFIXES = {".ttf", ".otf", ".ttc", ".otc"}
_SCRIPT_SHARES = {"latin": 72, "han": 17, "kana": 4, "hangul": 3, "cyrillic": 3, "greek": 1}
_LEAST_LIKENESS = 0.4
_NOT_TEXT = re.compile(
    r"symbol|dingbat|dings|math|bar ?code|code ?(39|128)|music|emoji|icon|awesome|ornament|braille|weather|"
    r"keyboard|initial|lastresort|d050000l|stixsize|stixnonuni|cm(ex|sy|mi)\d|"
    # Debian's novelty faces whose letters are pictures, patterns or underlined.
    r"skullcap|nucleus|pseudo|collec[tr]s|zurklez|tetri|lynx|knot|unde?rscr|konecto\d|oraeorae|seggchan|zoidal"
)
_HANDWRITING = re.compile(
    r"script|hand|breip|kristi|ecolier|joscelyn|purisa|comic|humor|tomson|chorus|z003|bwht|build|delphine|"
    r"steve|havana|pen\b|brush|kouzan|seto|kai\b|kaiti|yusei"
)
_ORDINARY = re.compile(
    r"sans|serif|gothic|roman|times|arial|helvet|nimbus|gyre|roboto|lato|inter\b|carlito|caladea|cantarell|"
    r"garamond|baskerv|century|libertin|biolinum|vollkorn|standard|courier|stix|hei\b|myeongjo|manrope|"
    r"switzera|universalis|gillius|verana|tribun|tiresias|roadgeek|din\b|karla|oxygen|c059|p052|bookman|"
    r"cwtexhei|cwheib|nanumsquare|andika|b612|cmu |m plus [12]"
)
_BITS = {character: 1 << bit for bit, character in enumerate(CHARACTERS)}


@dataclass(frozen=True, eq=False)
class Font:
    path: str
    facts: FontFacts

    @cached_property
    def _coverage(self) -> int:
        return int(self.facts.coverage, 16)

    def keep_known(self, text: str) -> str:
        """``text`` without the characters that would come out as missing-glyph boxes."""
        return "".join(character for character in text if self._coverage & _BITS.get(character, 0))

    def writes(self, script: str) -> bool:
        alphabet = ALPHABETS[script]
        # A Japanese font lacks the simplified characters, and still writes Han.
        needed = len(alphabet) * (0.5 if script == "han" else 0.95)
        return (self._coverage & _SCRIPT_BITS[script]).bit_count() >= needed


_SCRIPT_BITS = {script: sum(_BITS[c] for c in set(alphabet)) for script, alphabet in ALPHABETS.items()}


class FontLibrary:
    """The fonts under ``folder``, or else the system's and matplotlib's."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise InputError(f"The font folder {folder} does not exist.")
        folders = [*map(Path, SYSTEM_FOLDERS), BUNDLED_FONTS] if folder is None else [Path(folder)]
        found = scan_fonts([path for each in folders for path in _font_files(each)])
        self.fonts = [Font(str(path), facts) for path, facts in found.items() if _is_text(path, facts)]

        groups: dict[tuple[str, str], list[Font]] = defaultdict(list)
        for font in self.fonts:
            for script in filter(font.writes, ALPHABETS):
                groups[script, _kind_of(font)].append(font)
                groups[script, "any"].append(font)
        if not groups:
            raise InputError(f"{folder} holds no .ttf, .otf or .ttc font with letters in it.")
        self._groups = {key: (fonts, _cumulative_shares(fonts)) for key, fonts in groups.items()}
        self._scripts = {name: share for name, share in _SCRIPT_SHARES.items() if (name, "any") in groups}

        found.update(scan_fonts([BUNDLED_FONTS / "DejaVuSans.ttf"]))  # so that there are always icons
        icon_sets = {facts.family: (str(path), facts.icons) for path, facts in found.items()}
        self._icon_sets = sorted(icon_sets.values(), key=lambda entry: -len(entry[1]))[:6]
        self._icon_shares = list(accumulate(len(codes) for _, codes in self._icon_sets))

    def pick_script(self, rng: Chance) -> str:
        return rng.weighted(self._scripts)

    def pick(self, rng: Chance, script: str, kind: str, least_stroke: float = 0.0) -> Font:
        """A font of the kind ``ordinary``, ``display`` or ``handwriting``, or any if there is none such.

        Fonts with strokes of at least ``least_stroke`` ems are preferred.
        """
        fonts, shares = self._groups.get((script, kind)) or self._groups[script, "any"]
        drawn = rng.choices(fonts, cum_weights=shares, k=6)
        heaviest = max(drawn, key=lambda font: font.facts.stroke)
        return next((font for font in drawn if font.facts.stroke >= least_stroke), heaviest)

    def pick_icon(self, rng: Chance) -> tuple[str, str]:
        """The path of a font, and a character of it that is a picture."""
        path, codes = rng.choices(self._icon_sets, cum_weights=self._icon_shares)[0]
        return path, chr(rng.choice(codes))


def _font_files(folder: Path) -> list[Path]:
    paths = folder.expanduser().absolute().rglob("*")
    return sorted(path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())


def _is_text(path: Path, facts: FontFacts) -> bool:
    if _NOT_TEXT.search(f"{facts.family} {path.stem}".lower()):
        return False
    font = Font(str(path), facts)
    if font.writes("latin"):
        return facts.likeness >= _LEAST_LIKENESS and facts.x_height > 0.15
    return any(map(font.writes, ALPHABETS))


def _kind_of(font: Font) -> str:
    family = font.facts.family.lower()
    if _HANDWRITING.search(family):
        return "handwriting"
    return "ordinary" if _ORDINARY.search(family) and font.facts.weight >= 300 else "display"


def _cumulative_shares(fonts: list[Font]) -> list[float]:
    """Families share equally, however many styles they have. A foundry's large folder is damped too."""
    styles = [(0.25 if f.facts.italic else 1.0) * (0.4 if f.facts.weight < 350 else 1.0) for f in fonts]
    family_total: dict[str, float] = defaultdict(float)
    for font, style in zip(fonts, styles, strict=True):
        family_total[font.facts.family] += style
    folder_of = {font.facts.family: Path(font.path).parent for font in fonts}
    families_in = Counter(folder_of.values())
    shares = (
        style / family_total[font.facts.family] / families_in[folder_of[font.facts.family]] ** 0.5
        for font, style in zip(fonts, styles, strict=True)
    )
    return list(accumulate(shares))
