import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.editing.words import group_words
from mmseg_eaformer import Predictor


def words_of(truth):
    return group_words(truth.astype(np.uint8), np.where(truth, 2, -2).astype(np.float32))


def enclosed(word):
    inside = cv2.fillPoly(np.zeros_like(word.mask), [word.polygon.round().astype(np.int32)], 1)
    return inside[word.mask > 0].mean()


@pytest.mark.parametrize("font", ["DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif"])
@pytest.mark.parametrize("angle", [0, 25, 90])
def test_close_lines_stay_apart_and_keep_their_dots(lettering, iou, font, angle):
    turn = cv2.getRotationMatrix2D((200, 200), angle, 1)
    lines = [
        cv2.warpAffine(lettering((400, 400), text, 40, (90, 130 + 46 * row), font)[1] * 1.0, turn, (400, 400))
        > 0.5
        for row, text in enumerate(("mining", "Quality,", "SPORT"))
    ]
    words = words_of(np.any(lines, axis=0))
    assert len(words) == 3
    assert all(max(iou(word.mask, line) for word in words) > 0.98 for line in lines)
    assert all(len(word.polygon) == 4 and enclosed(word) == 1 for word in words)
    assert words[0].score == pytest.approx(1 / (1 + np.exp(-2)))


def test_a_curved_word_gets_a_polygon_that_follows_it(lettering):
    flat = lettering((150, 700), "HARBOURSIDE", 44, at=(10, 10))[1].astype(np.uint8)
    y, x = np.mgrid[-150:150, -150:150].astype(np.float32)
    arc = cv2.remap(flat, (np.arctan2(y, x) + np.pi) * 105, 150 - np.hypot(x, y), cv2.INTER_NEAREST)
    (word,) = words_of(arc > 0)
    assert enclosed(word) == 1
    assert cv2.contourArea(word.polygon) < 0.6 * cv2.contourArea(cv2.convexHull(word.polygon))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 70), st.integers(1, 70), st.floats(0, 1), st.integers(0, 99))
def test_any_mask_is_divided_without_overlap_inside_the_picture(height, width, level, seed):
    truth = cv2.blur(np.random.default_rng(seed).random((height, width)), (3, 3)) > level
    words = words_of(truth)
    assert (sum((word.mask > 0).astype(int) for word in words) <= truth).all()
    assert all((word.polygon >= 0).all() and (word.polygon < (width, height)).all() for word in words)


def test_the_predictor_gives_each_words_own_strokes_whatever_the_dilation(lettering, iou):
    rgb, truth = lettering((90, 520), "Open        daily", 52)
    left, right = sorted(Predictor(dilate=9)(rgb).words, key=lambda word: word.box[1].start)
    assert iou(left.mask, truth & (np.arange(520) < 220)) > 0.9
    assert iou(right.mask, truth & (np.arange(520) > 220)) > 0.9
    assert left.score > 0.8
