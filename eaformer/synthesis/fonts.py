"""Which fonts there are, and how often each is drawn."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ..errors import InputError
from ..files import PathLike
from .chance import Chance
from .font_scan import BUNDLED_FONTS, FontFacts, scan_fonts
from .glyphs import can_shape
from .shaped_words import SHAPED_ALPHABETS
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
SYSTEM = "system"  # in a list of folders, this stands for the system's fonts and matplotlib's
FontFolders = PathLike | Sequence[PathLike] | None
_SCRIPT_SHARES = {
    **{"latin": 58, "han": 10, "kana": 5, "hangul": 5, "cyrillic": 2.5, "greek": 1},
    **{"arabic": 5, "hebrew": 1.5, "thai": 2, "devanagari": 3.5, "bengali": 1.6, "tamil": 1.2},
    **dict.fromkeys(("gurmukhi", "gujarati", "oriya", "telugu", "kannada", "malayalam"), 0.7),
}
_LEAST_LIKENESS = 0.4
_NOT_TEXT = re.compile(
    r"symbol|dingbat|dings|math|bar ?code|code ?(39|128)|music|emoji|icon|awesome|ornament|braille|weather|"
    r"keyboard|initial|lastresort|d050000l|stixsize|stixnonuni|cm(ex|sy|mi)\d|"
    r"redacted|blank|flow ?(block|circular|rounded)|wavefont|linefont|yarndings|"
    # Letters that are holes in a plate, or that carry a rule.
    r"highlight|subrayada|monofett|"
    # Debian's novelty faces whose letters are pictures, patterns or underlined.
    r"haramain|"
    r"skullcap|nucleus|pseudo|collec[tr]s|zurklez|tetri|lynx|knot|unde?rscr|konecto\d|oraeorae|seggchan|zoidal"
)
_HANDWRITING = re.compile(
    r"script|hand|breip|kristi|ecolier|joscelyn|purisa|comic|humor|tomson|chorus|z003|bwht|build|delphine|"
    r"steve|havana|pen\b|brush|kouzan|seto|kai\b|kaiti|yusei|marker|caveat|kalam|indie ?flower|"
    r"allura|vibes|sacramento|satisfy|tangerine|parisienne|homemade|reenie|zeyada|shadows into|gaegu|cursive|"
    r"^mrs? |monsieur|meddon|aurore|licorice|yellowtail|damion|cookie|schoolbell|daughter|nastaliq|ruqaa"
)
_ORDINARY = re.compile(
    r"sans|serif|gothic|roman|times|arial|helvet|nimbus|gyre|roboto|lato|inter\b|carlito|caladea|cantarell|"
    r"garamond|baskerv|century|libertin|biolinum|vollkorn|standard|courier|stix|hei\b|myeongjo|manrope|"
    r"switzera|universalis|gillius|verana|tribun|tiresias|roadgeek|din\b|karla|oxygen|c059|p052|bookman|"
    r"cwtexhei|cwheib|nanumsquare|andika|b612|cmu |m plus [12]|lohit|naskh|amiri|scheherazade|"
    r"^hind|mukta|montserrat$|poppins|merriweather|^lora|raleway$|nunito|ubuntu|barlow|oswald|arimo|tinos|"
    r"crimson|spectral|playfair|rubik$|heebo|cairo|tajawal|sarabun|kanit|plex|franklin|archivo|titillium|"
    r"garuda|loma|norasi|david|frank ?rue?hl|nazli|source code|cousine|muli$|literata|bitter|overpass"
)
_COMIC = re.compile(
    r"comic|humor|tomson|bangers|luckiest|boogaloo|chewy|marker|patrick hand|bowlby|knewave|rampart|reggae"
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
        """``text`` without the characters that would come out as missing-glyph boxes.

        If only a word's punctuation is left, nothing is: a row of dashes must not be taught as text.
        """
        known = "".join(character for character in text if self._coverage & _BITS.get(character, 0))
        return known if any(map(str.isalnum, known)) or known == text else ""

    def writes(self, script: str) -> bool:
        alphabet = ALPHABETS[script]
        # A Japanese font lacks the simplified characters, and still writes Han.
        needed = len(alphabet) * (0.5 if script == "han" else 0.95)
        return (self._coverage & _SCRIPT_BITS[script]).bit_count() >= needed


_SCRIPT_BITS = {script: sum(_BITS[c] for c in set(alphabet)) for script, alphabet in ALPHABETS.items()}


class FontLibrary:
    """The fonts under one folder or several. The default is ``SYSTEM``."""

    def __init__(self, folders: FontFolders = None) -> None:
        named = [folders] if isinstance(folders, str | os.PathLike) else list(folders or [SYSTEM])
        roots = [root.expanduser().absolute() for folder in named for root in _roots(folder)]
        found = scan_fonts([path for root in roots for path in _font_files(root)])
        self.fonts = [Font(str(path), facts) for path, facts in found.items() if _is_text(path, facts)]

        groups: dict[tuple[str, str], list[Font]] = defaultdict(list)
        scripts = [script for script in ALPHABETS if script not in SHAPED_ALPHABETS or can_shape()]
        for font in self.fonts:
            kinds = _kinds_of(font)
            for script in filter(font.writes, scripts):
                for kind in kinds:
                    groups[script, kind].append(font)
        if not groups:
            raise InputError(
                f"{' with '.join(map(str, named))} holds no .ttf, .otf or .ttc font with letters in it."
            )
        self._groups = {key: (fonts, _cumulative_shares(fonts, roots)) for key, fonts in groups.items()}
        self._scripts = {name: share for name, share in _SCRIPT_SHARES.items() if (name, "any") in groups}

        found.update(scan_fonts([BUNDLED_FONTS / "DejaVuSans.ttf"]))  # so that there are always icons
        icon_sets = {facts.family: (str(path), facts.icons) for path, facts in found.items()}
        self.icon_sets = sorted(icon_sets.values(), key=lambda entry: -len(entry[1]))[:6]
        self._icon_shares = list(accumulate(len(codes) for _, codes in self.icon_sets))

    def pick_script(self, rng: Chance) -> str:
        return rng.weighted(self._scripts)

    def writes(self, script: str) -> bool:
        return script in self._scripts

    def pick(self, rng: Chance, script: str, kind: str, least_stroke: float = 0.0) -> Font:
        """A font of the kind ``ordinary``, ``display``, ``handwriting`` or ``comic``, or else any.

        Fonts with strokes of at least ``least_stroke`` ems are preferred.
        """
        fonts, shares = self._groups.get((script, kind)) or self._groups[script, "any"]
        drawn = rng.choices(fonts, cum_weights=shares, k=6)
        heaviest = max(drawn, key=lambda font: font.facts.stroke)
        return next((font for font in drawn if font.facts.stroke >= least_stroke), heaviest)

    def pick_icon(self, rng: Chance) -> tuple[str, str]:
        """The path of a font, and a character of it that is a picture."""
        path, codes = rng.choices(self.icon_sets, cum_weights=self._icon_shares)[0]
        return path, chr(rng.choice(codes))


def _roots(folder: PathLike) -> list[Path]:
    if folder == SYSTEM:
        return [*map(Path, SYSTEM_FOLDERS), BUNDLED_FONTS]
    if not Path(folder).is_dir():
        raise InputError(f"The font folder {folder} does not exist.")
    return [Path(folder)]


def _font_files(folder: Path) -> list[Path]:
    paths = folder.rglob("*")
    return sorted(path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())


def _is_text(path: Path, facts: FontFacts) -> bool:
    if _NOT_TEXT.search(f"{facts.family} {path.stem}".lower()):
        return False
    font = Font(str(path), facts)
    if font.writes("latin"):
        return facts.likeness >= _LEAST_LIKENESS and facts.x_height > 0.15
    return any(map(font.writes, ALPHABETS))


def _kinds_of(font: Font) -> list[str]:
    family = font.facts.family.lower()
    if _HANDWRITING.search(family):
        kind = "handwriting"
    else:
        kind = "ordinary" if _ORDINARY.search(family) and font.facts.weight >= 300 else "display"
    return ["any", kind, "comic"] if _COMIC.search(family) else ["any", kind]


def _cumulative_shares(fonts: list[Font], roots: list[Path]) -> list[float]:
    """Families share equally, however many styles they have. A foundry's large subfolder is damped too."""
    styles = [(0.25 if f.facts.italic else 1.0) * (0.4 if f.facts.weight < 350 else 1.0) for f in fonts]
    family_total: dict[str, float] = defaultdict(float)
    for font, style in zip(fonts, styles, strict=True):
        family_total[font.facts.family] += style
    folder_of = {font.facts.family: Path(font.path).parent for font in fonts}
    families_in = Counter(folder_of.values())
    for root in roots:
        families_in[root] = 1
    shares = (
        style / family_total[font.facts.family] / families_in[folder_of[font.facts.family]] ** 0.5
        for font, style in zip(fonts, styles, strict=True)
    )
    return list(accumulate(shares))
