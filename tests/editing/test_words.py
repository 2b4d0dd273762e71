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


def core_of(word):
    """The word's box, shrunk by a quarter of its height on every side."""
    left, top, width, height = cv2.boundingRect(word.view(np.uint8))
    core, inset = np.zeros_like(word), height // 4
    core[top + inset : top + height - inset, left + inset : left + width - inset] = True
    return core


def words_with_cores(truth, cores):
    logits, core_logits = (np.where(flags, 2, -2).astype(np.float32) for flags in (truth, cores))
    return group_words(truth.astype(np.uint8), logits, core_logits)


@pytest.mark.parametrize("angle", [0, 30])
def test_cores_divide_a_notice_into_its_fourteen_words(lettering, angle):
    notice = ["Please keep this gate shut,", "as young sheep graze", "in the field by day."]
    truths = []
    for row, line in enumerate(notice):
        left = 60
        for text in line.split():
            truths.append(lettering((460, 520), text, 28, (left, 180 + 30 * row), "DejaVuSans")[1])
            left = np.flatnonzero(truths[-1].any(axis=0)).max() + 8
    turn = cv2.getRotationMatrix2D((260, 230), angle, 1)
    *truths, cores = (
        cv2.warpAffine(flags * 1.0, turn, (520, 460)) > 0.5
        for flags in (*truths, np.any([core_of(truth) for truth in truths], axis=0))
    )
    words = words_with_cores(np.any(truths, axis=0), cores)
    assert len(words_of(np.any(truths, axis=0))) < len(words) == 14
    assert all(any(np.array_equal(word.mask > 0, truth) for word in words) for truth in truths)
    assert all(len(word.polygon) == 4 and enclosed(word) > 0.99 for word in words)


def test_a_piece_in_two_cores_is_cut_and_one_far_from_both_is_kept():
    truth, cores = np.zeros((2, 100, 200), bool)
    truth[20:30, 10:110] = truth[80:90, 150:190] = True
    cores[20:30, 15:50] = cores[20:30, 60:105] = cores[60:70, 10:40] = True
    assert [word.box[1] for word in words_with_cores(truth, cores)] == [
        slice(10, 55),
        slice(55, 110),
        slice(150, 190),
    ]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 99))
def test_any_cores_divide_a_mask_without_overlap(height, width, seed):
    noise = np.random.default_rng(seed).random((2, height, width))
    truth, cores = cv2.blur(noise[0], (3, 3)) > 0.55, cv2.blur(noise[1], (7, 7)) > 0.53
    assert (sum((word.mask > 0).astype(int) for word in words_with_cores(truth, cores)) <= truth).all()
