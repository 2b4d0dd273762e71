"""The same text gives the same mask, however the picture is framed."""

import cv2
import numpy as np
import pytest

from eaformer import Predictor

WORDS = ["Bakery", "EXIT", "Open 24/7", "museum", "No. 57"]


@pytest.fixture(scope="module")
def predictor():
    return Predictor(device="cpu")


@pytest.fixture(params=range(len(WORDS)), ids=WORDS)
def word(request, lettering):
    """A word with a margin, at a seeded size, and every other one light on dark."""
    em = int(np.random.default_rng(request.param).integers(28, 90))
    rgb, truth = lettering((2 * em, 7 * em), WORDS[request.param], em, at=(em // 2, em // 3))
    return (255 - rgb if request.param % 2 else rgb), truth


def test_without_a_margin(predictor, word, iou):
    rgb, truth = word
    left, top, width, height = cv2.boundingRect(truth.view(np.uint8))
    ink = np.s_[top : top + height, left : left + width]
    assert iou(predictor(rgb[ink]).mask, truth[ink]) > 0.88


@pytest.mark.parametrize("scale", [0.5, 2])
def test_at_another_size(predictor, word, iou, scale):
    rgb, truth = (
        cv2.resize(
            layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        )
        for layer in (word[0], word[1] * np.uint8(255))
    )
    assert iou(predictor(rgb).mask, truth > 127) > 0.8


def test_inside_a_long_strip(predictor, word, iou):
    rgb, _ = word
    strip = cv2.copyMakeBorder(rgb, 2500, 1500, 0, 0, cv2.BORDER_REPLICATE)
    mask = predictor(strip).mask
    assert iou(mask[2500:-1500], predictor(rgb).mask) > 0.9
    assert not mask[:2500].any() and not mask[-1500:].any()


@pytest.mark.parametrize("em", [12, 16, 22])
@pytest.mark.parametrize("text", ["HOTEL", "3058"])
def test_small_capitals_without_a_margin_are_not_taken_for_their_ground(predictor, lettering, iou, text, em):
    rgb, truth = lettering((40, 120), text, em, font="DejaVuSans")
    left, top, width, height = cv2.boundingRect(truth.view(np.uint8))
    ink = np.s_[top : top + height, left : left + width]
    assert iou(predictor(rgb[ink]).mask, truth[ink]) > 0.7
