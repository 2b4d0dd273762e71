import cv2
import numpy as np
import pytest

from eaformer.synthesis.chance import Chance
from eaformer.synthesis.displays import dot_matrix, seven_segments
from eaformer.synthesis.font_scan import BUNDLED_FONTS
from eaformer.synthesis.fonts import FontLibrary
from eaformer.synthesis.glyphs import can_shape, render_glyph
from eaformer.synthesis.shaped_words import SHAPED_ALPHABETS
from eaformer.synthesis.typesetting import Block, Typeface, Word, set_line, set_paragraph, set_text
from eaformer.synthesis.words import CHARACTERS, make_word


@pytest.fixture
def font(generator):
    return next(font for font in generator.fonts.fonts if font.path.endswith("DejaVuSans.ttf"))


def pieces(coverage):
    return cv2.connectedComponents((coverage > 127).astype(np.uint8))[0] - 1


@pytest.mark.skipif(not can_shape(), reason="needs Pillow's Raqm layout")
def test_arabic_letters_join(font):
    word = "\N{ARABIC LETTER SEEN}\N{ARABIC LETTER LAM}\N{ARABIC LETTER MEEM}"
    assert pieces(render_glyph(font.path, 56, word).bitmap) == 3
    assert pieces(set_text(Chance(0), Typeface(font, "arabic", "prose", 56), word).ink) == 1


@pytest.mark.parametrize("available", [False, True])
def test_shaped_scripts_are_written_only_with_a_shaping_engine(monkeypatch, available):
    monkeypatch.setattr("eaformer.synthesis.fonts.can_shape", lambda: available)
    library = FontLibrary(BUNDLED_FONTS)
    assert library.writes("arabic") == library.writes("hebrew") == available


@pytest.mark.parametrize("script", SHAPED_ALPHABETS)
def test_the_font_scan_knows_every_character_of_made_up_words(script):
    rng = Chance(0)
    assert set("".join(make_word(rng, script, "prose") for _ in range(300))) <= set(CHARACTERS)


def test_punctuation_belongs_to_its_word(font):
    block = set_text(Chance(0), Typeface(font, "latin", "prose", 26), "Wait... (who) knows?")
    assert [word.text for word in block.words] == ["Wait...", "(who)", "knows?"]


def test_a_run_without_spaces_is_one_word(font):
    face = Typeface(font, "han", "number", 26)  # digits, since the font has no Chinese
    assert len(set_line(Chance(0), face, 600).words) == 1
    tops = [word.top for word in set_paragraph(Chance(0), face, 600, 160, leading=2).words]
    assert len(tops) > 1 and np.diff(tops).min() > 26


def test_a_dash_turns_in_a_column(font):
    height, width = set_text(Chance(0), Typeface(font, "latin", "prose", 56), "—", vertical=True).ink.shape
    assert height > 4 * width


def test_lit_and_unlit_segments_make_whole_eights():
    for seed in range(10):
        block = seven_segments(Chance(seed), 100)
        cells = sum(character not in ":." for character in block.words[0].text)
        eights = cv2.dilate(cv2.max(block.ink, block.unlit), np.ones((7, 7), np.uint8))
        assert pieces(255 - eights) == 1 + 2 * cells  # the ground, and two holes in each


def test_each_pixel_becomes_one_lamp():
    board = dot_matrix(Chance(0), Block(np.full((5, 2), 255, np.uint8), [Word("I", 0, 0, 2, 5)]), pitch=8)
    assert np.count_nonzero(board.ink) == 10 * 8 * 8
    assert pieces(np.minimum(board.ink, board.lamps)) == 10
