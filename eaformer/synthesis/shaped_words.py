"""Made-up words in the scripts whose letters join, stack or change places, and so need a shaping engine."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from .chance import Chance


def _assigned(start: int, offsets: Iterable[int]) -> str:
    return "".join(c for c in (chr(start + offset) for offset in offsets) if unicodedata.name(c, ""))


class _Indic(NamedTuple):
    consonants: str
    vowels: str  # these begin a word
    vowel_signs: str  # these follow a consonant
    virama: str  # joins two consonants
    nasal: str
    digits: str


def _indic(block: int) -> _Indic:
    """Unicode lays all these scripts out alike. Letters that few fonts have are left out."""
    consonants = _assigned(block, (n for n in range(0x15, 0x3A) if n not in (0x29, 0x31, 0x34)))
    signs = _assigned(block, (0x3E, 0x3F, 0x40, 0x41, 0x42, 0x47, 0x48, 0x4B))
    vowels, digits = _assigned(block, (0x05, 0x06, 0x07, 0x09, 0x0F)), _assigned(block, range(0x66, 0x70))
    return _Indic(consonants, vowels, signs, chr(block + 0x4D), chr(block + 0x02), digits)


_INDIC_SCRIPTS = "devanagari bengali gurmukhi gujarati oriya tamil telugu kannada malayalam"
_INDIC = {name: _indic(0x900 + 0x80 * index) for index, name in enumerate(_INDIC_SCRIPTS.split())}
_ARABIC = _assigned(0x600, [*range(0x27, 0x3B), *range(0x41, 0x4B)])
_ARABIC_COMMON = _assigned(0x600, (0x27, 0x27, 0x44, 0x45, 0x46, 0x48, 0x4A, 0x31, 0x28, 0x2F))
_ARABIC_ARTICLE = _assigned(0x600, (0x27, 0x44))
_ARABIC_VOWEL_MARKS = _assigned(0x600, range(0x4E, 0x53))
_PERSIAN = _assigned(0x600, (0x7E, 0x86, 0x98, 0xA9, 0xAF, 0xCC, 0xCC, 0x22))
_ARABIC_PUNCTUATION = _assigned(0x600, (0x0C, 0x1F))
_HEBREW = _assigned(0x500, range(0xD0, 0xEB))
_HEBREW_VOWEL_MARKS = _assigned(0x500, range(0xB4, 0xB9))
_THAI = _assigned(0xE00, (n for n in range(0x01, 0x2F) if n not in (0x03, 0x05, 0x24, 0x26)))
_THAI_LEADING, _THAI_TRAILING = _assigned(0xE00, range(0x40, 0x45)), _assigned(0xE00, (0x30, 0x32, 0x33))
_THAI_STACKED, _THAI_TONES = _assigned(0xE00, (0x31, *range(0x34, 0x3A))), _assigned(0xE00, (0x48, 0x49))

# A font writes a script if it has these. It may lack the optional characters.
SHAPED_ALPHABETS = {
    "arabic": _ARABIC,
    "hebrew": _HEBREW,
    "thai": _THAI + _THAI_LEADING + _THAI_TRAILING + _THAI_STACKED + _THAI_TONES,
    **{name: s.consonants + s.vowels + s.vowel_signs + s.virama for name, s in _INDIC.items()},
}
RIGHT_TO_LEFT = ("arabic", "hebrew")
NATIVE_DIGITS = {"arabic": _assigned(0x600, range(0x60, 0x6A)), **{n: s.digits for n, s in _INDIC.items()}}
OPTIONAL_CHARACTERS = "".join(
    [_PERSIAN, _ARABIC_VOWEL_MARKS, _ARABIC_PUNCTUATION, _HEBREW_VOWEL_MARKS, *NATIVE_DIGITS.values()]
    + [script.nasal for script in _INDIC.values()]
)
# A font joins a script's letters only if its substitution table has one of these OpenType tags.
SCRIPT_TAGS = {
    **{"arabic": {"arab"}, "devanagari": {"deva", "dev2"}, "bengali": {"beng", "bng2"}},
    **{"gurmukhi": {"guru", "gur2"}, "gujarati": {"gujr", "gjr2"}, "oriya": {"orya", "ory2"}},
    **{"tamil": {"taml", "tml2"}, "telugu": {"telu", "tel2"}, "kannada": {"knda", "knd2"}},
    "malayalam": {"mlym", "mlm2"},
}


def make_shaped_word(rng: Chance, script: str) -> str:
    if script == "arabic":
        letters = _ARABIC + 2 * _ARABIC_COMMON + (_PERSIAN if rng.happens(0.4) else "")
        word = _abjad_word(rng, letters, _ARABIC_VOWEL_MARKS)
        ending = rng.choice(_ARABIC_PUNCTUATION) if rng.happens(0.05) else ""
        return (_ARABIC_ARTICLE if rng.happens(0.2) else "") + word + ending
    if script == "hebrew":
        return _abjad_word(rng, _HEBREW, _HEBREW_VOWEL_MARKS)
    if script == "thai":  # spaces stand between phrases
        return "".join(_thai_syllable(rng) for _ in range(rng.randint(1, 5)))
    indic = _INDIC[script]
    if script == "tamil":  # Unicode has a nasal sign for it, but nobody writes it
        indic = indic._replace(nasal="")
    start = rng.choice(indic.vowels) if rng.happens(0.15) else ""
    return start + "".join(_indic_syllable(rng, indic) for _ in range(rng.randint(1, 4)))


def _abjad_word(rng: Chance, letters: str, vowel_marks: str) -> str:
    marked = rng.happens(0.06)
    chosen = rng.choices(letters, k=rng.randint(2, 6))
    return "".join(letter + (rng.choice(vowel_marks) if marked else "") for letter in chosen)


def _thai_syllable(rng: Chance) -> str:
    consonant, tone = rng.choice(_THAI), rng.choice(_THAI_TONES) if rng.happens(0.3) else ""
    syllable = rng.choice(
        (
            rng.choice(_THAI_LEADING) + consonant + tone,
            consonant + rng.choice(_THAI_STACKED) + tone,
            consonant + tone + rng.choice(_THAI_TRAILING),
        )
    )
    return syllable + (rng.choice(_THAI) if rng.happens(0.5) else "")


def _indic_syllable(rng: Chance, script: _Indic) -> str:
    syllable = rng.choice(script.consonants)
    if rng.happens(0.17):
        syllable += script.virama + rng.choice(script.consonants)
    if rng.happens(0.62):
        syllable += rng.choice(script.vowel_signs)
    return syllable + (script.nasal if rng.happens(0.07) else "")
