import cv2
import numpy as np
import pytest

from eaformer.synthesis.chance import Chance
from eaformer.synthesis.emblems import with_emblem
from eaformer.synthesis.font_scan import BUNDLED_FONTS
from eaformer.synthesis.fonts import FontLibrary
from eaformer.synthesis.pictograms import Pictograms
from eaformer.synthesis.typesetting import Block, Word


@pytest.mark.parametrize("em", [5, 30, 300])
def test_an_emblem_leaves_the_word_whole_and_lies_above_or_below_it(em):
    pictograms = Pictograms(FontLibrary(BUNDLED_FONTS))
    block = Block(np.full((em, 3 * em), 255, np.uint8), [Word("word", 0, 0, 3 * em, em)])
    for seed in range(30):
        logo = with_emblem(Chance(str(seed)), block, pictograms, em)
        (word,) = logo.words
        assert cv2.boundingRect(logo.ink) == (word.left, word.top, 3 * em, em)
        assert logo.ornaments.any()
        assert not logo.ornaments[word.top : word.bottom].any()
