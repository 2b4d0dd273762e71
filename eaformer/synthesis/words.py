"""Alphabets, and made-up words in them. The model needs the shapes of language, not its meaning."""

import string

from .chance import Chance
from .shaped_words import NATIVE_DIGITS, OPTIONAL_CHARACTERS, SHAPED_ALPHABETS, make_shaped_word


def _common_characters(encoding: str, rows: range, step: int) -> str:
    """A sample of a national standard's everyday characters, small enough for their bitmaps to be cached."""
    codes = [bytes([row, cell]) for row in rows for cell in range(0xA1, 0xFF)]
    return b"".join(codes[::step]).decode(encoding)


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


ALPHABETS = {
    "latin": string.ascii_letters,
    "cyrillic": _span("А", "я"),
    "greek": _span("Α", "Ρ") + _span("Σ", "Ω") + _span("α", "ω"),
    "han": _common_characters("gb2312", range(0xB0, 0xD7), 5) + "一二三十人大小口中山工川上下日月门心出入",
    "kana": _span("ぁ", "ん") + _span("ァ", "ン"),
    "hangul": _common_characters("euc_kr", range(0xB0, 0xC9), 9),
    **SHAPED_ALPHABETS,
}
SQUARE_SCRIPTS = ("han", "kana", "hangul")
UNSPACED_SCRIPTS = ("han", "kana")
SMALL_KANA = "ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
ACCENTED = "éèáàäåçíñóöøúüß"
CHARACTERS = "".join(ALPHABETS.values()) + ACCENTED + ACCENTED[:-1].upper() + string.digits
CHARACTERS += ".,:;!?'\"-&()/%$€£@#，。、ー「」！？…—“”*+=_[]©" + OPTIONAL_CHARACTERS

_COMMON = (
    "the of and to in a is for on with at by I it as we you all no not from this that will your are be or "
    "open sale exit hotel cafe bar shop market street road park pizza coffee bank city house grill club "
    "only stop way free new best fresh food books music world express quality jazz taxi welcome office "
    "king queen little village centre station bakery pharmacy parking family kitchen zone box view 24 1"
)
_COMMON_WORDS = _COMMON.split()
_ONSETS = [*"bcdfghjklmnprstvwzlmnrst", "", "", "", "th", "st", "ch", "br", "pl", "gr", "sh", "qu", "tr"]
_VOWELS = [*"aeiouaeioaeey", "ou", "ea", "oo", "ai"]
_CODAS = [*"nrstlmdxkgp", *[""] * 9, "ng", "ll", "nt", "ck", "ff", "ss"]
_NUMBER_FORMS = [
    "#",
    "##",
    "###",
    "####",
    "#.##",
    "##:##",
    "###-####",
    "$#.##",
    "##%",
    "##/##",
    "€##",
    "(##)",
]
_ENCLOSURES = ["({})", '"{}"', "“{}”", "[{}]", "@{}", "#{}", "©{}", "{}.com", "{}_1", "{}=2", "+{}"]
PLAIN_CHARACTERS = {"han": "人一二三十口大川工山入", "latin": "IILLTOCEAHVJ17"}  # easily taken for shapes


def make_word(rng: Chance, script: str, case: str) -> str:
    """``case`` is ``upper``, ``title``, ``prose`` or ``number``."""
    if case == "number" or rng.happens(0.07):
        digits = NATIVE_DIGITS[script] if script in NATIVE_DIGITS and rng.happens(0.5) else string.digits
        return "".join(rng.choice(digits) if c == "#" else c for c in rng.choice(_NUMBER_FORMS))
    if script in SHAPED_ALPHABETS:
        return make_shaped_word(rng, script) + (rng.choice(".,:!") if rng.happens(0.08) else "")
    if script in SQUARE_SCRIPTS:
        return _square_word(rng, script, case)
    if script == "latin":
        word = _latin_word(rng)
    else:
        word = "".join(rng.choices(ALPHABETS[script], k=rng.randint(2, 8))).lower()
    if rng.happens(0.15 if case == "prose" else 0.06):
        word += rng.choice([*"...,,,,:;!?-&…—*", "'s", "...", "?!"])
    elif rng.happens(0.025):
        word = rng.choice(_ENCLOSURES).format(word)
    if case == "upper":
        return word.upper()
    return word.capitalize() if case == "title" or rng.happens(0.12) else word


def _square_word(rng: Chance, script: str, case: str) -> str:
    letters = rng.choices(ALPHABETS[script], k=rng.randint(2, 7))
    if script == "kana":
        letters = [rng.choice(ALPHABETS["han"]) if rng.happens(0.3) else c for c in letters]
        if rng.happens(0.5):
            letters.insert(rng.randint(1, len(letters)), rng.choice(SMALL_KANA + "ー" * 8))
    elif script == "han" and rng.happens(0.25):
        letters[rng.randrange(len(letters))] = rng.choice(PLAIN_CHARACTERS["han"])
    word = "".join(letters)
    if rng.happens(0.04):
        return f"「{word}」"
    return word + (rng.choice("，。、。、！？…") if rng.happens(0.4 if case == "prose" else 0.08) else "")


def _latin_word(rng: Chance) -> str:
    if rng.happens(0.45):
        return rng.choice(_COMMON_WORDS)
    syllables = rng.choice((1, 2, 2, 2, 3))
    word = "".join(rng.choice(_ONSETS) + rng.choice(_VOWELS) + rng.choice(_CODAS) for _ in range(syllables))
    if rng.happens(0.06):
        at = rng.randrange(len(word))
        word = word[:at] + rng.choice(ACCENTED) + word[at + 1 :]
    return word
