from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.prediction.network import Logits, View, hint_shape
from eaformer.prediction.scales import Pass, Passes, at_every_scale, at_one_scale
from eaformer.prediction.tiling import CELL, blend_in, cell_grid


def logits(strokes, area):
    return Logits(np.array(strokes, np.float32), np.array(area, np.float32)[::2, ::2, None].copy())


def red_and_green(view):
    """A network whose answer shows where each pixel came from."""
    return logits(view.rgb[..., 0], view.rgb[..., 1])


@pytest.mark.parametrize("shape", [(1, 1), (17, 1025), (2100, 1300), (40, 13_000)])
def test_tiles_put_every_pixel_back_in_its_place(shape):
    picture = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    strokes, hints = at_one_scale(red_and_green, View(picture), 1)
    np.testing.assert_allclose(strokes, picture[..., 0], atol=0.02)
    np.testing.assert_allclose(hints[..., 0], picture[::2, ::2, 1], atol=0.02)


def test_a_detectors_words_are_cut_and_scaled_with_the_picture():
    words = np.zeros((1300, 2200), np.uint8)
    words[400:900, 1000:1500] = 255
    view = View(np.zeros((*words.shape, 3), np.uint8), words)
    strokes = at_one_scale(lambda view: logits(view.words, view.words), view, 0.5).strokes
    np.testing.assert_array_equal(strokes > 127, words > 0)


def test_tiles_that_disagree_leave_no_seam():
    answers = iter([0, 100, 0, 100, 0, 100])

    def fickle(view):
        return logits(*np.full((2, *view.shape), next(answers)))

    strokes = at_one_scale(fickle, View(np.zeros((1500, 2500, 3), np.uint8)), 1).strokes
    assert (strokes.min(), strokes.max()) == pytest.approx((0, 100), abs=0.01)
    assert max(np.abs(np.diff(strokes, axis=axis)).max() for axis in (0, 1)) < 5


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 300), st.integers(1, 300), st.floats(0, 0.2), st.integers(0, 99))
def test_chosen_cells_get_their_own_pixels_by_their_trust(height, width, share, seed):
    random = np.random.default_rng(seed)
    picture = random.integers(0, 256, (height, width, 3), np.uint8)
    trust = (random.random(cell_grid(picture.shape)) < share).astype(np.float32)
    result = blend_in(red_and_green, View(picture), logits(*np.zeros((2, height, width))), trust)
    weight = cv2.resize(trust, None, fx=CELL, fy=CELL)[:height, :width]
    np.testing.assert_allclose(result.strokes, weight * picture[..., 0], atol=0.02)
    assert result.hints.shape[:2] == hint_shape(picture.shape)


def test_trusted_cells_count_only_inside_the_boxes_round_wanted_ones():
    view, wanted = View(np.full((160, 160, 3), 200, np.uint8)), np.diag(np.arange(10) // 3 == 1)
    strokes = blend_in(red_and_green, view, None, np.ones((10, 10)), wanted).strokes
    np.testing.assert_allclose(strokes[56:88, 56:88], 200, atol=0.02)
    assert cv2.boundingRect((strokes > 0).view(np.uint8)) == (40, 40, 64, 64)


def test_finer_passes_run_only_near_text():
    picture, seen = np.zeros((1200, 1600, 3), np.uint8), []
    picture[600:602, 300:400] = 255

    def bright(view):
        seen.append(view.rgb[..., 0].size)
        return logits(*[np.where(view.rgb[..., 0] > 20, 5, -5)] * 2)

    assert (at_every_scale(bright, View(picture), Passes()).strokes[600:602, 302:398] > 0).all()
    assert sum(seen) < 0.35 * 1200 * 1600


@pytest.mark.parametrize(("area", "is_found"), [(-0.5, True), (-3, False)])
def test_a_doubtful_area_gets_a_look_at_full_size(area, is_found):
    picture = np.zeros((600, 800, 3), np.uint8)
    picture[300, 300:400] = 255  # no coarser pass sees it at this brightness

    def keen(view):
        return logits(np.where(view.rgb[..., 0] > 200, 5, -5), np.full(view.shape, area))

    assert (at_every_scale(keen, View(picture), Passes()).strokes[300, 300:400] > 0).all() == is_found


@pytest.mark.parametrize(("least_opinion", "is_found"), [(-2, True), (0, False)])
def test_the_judges_suspicion_gets_a_look_at_full_size(least_opinion, is_found):
    picture, opinion = np.zeros((600, 800, 3), np.uint8), np.full((300, 400), -9, np.float32)
    picture[[100, 300], 300:400], opinion[135:165, 135:215] = 255, -1

    def keen(view):
        return logits(np.where(view.rgb[..., 0] > 200, 5, -5), np.full(view.shape, -9))

    passes = Passes(full_size=replace(Passes.full_size, least_opinion=least_opinion))
    found = at_every_scale(keen, View(picture), passes, opinion).strokes[[100, 300], 300:400] > 0
    assert found.all(axis=1).tolist() == [False, is_found]


@pytest.mark.parametrize(
    ("shape", "is_enlarged"), [((301, 403), True), ((800, 800), False), ((95, 403), False)]
)
def test_only_a_small_picture_gets_an_enlarged_pass(shape, is_enlarged):
    picture = np.zeros((*shape, 3), np.uint8)
    picture[50:53, 100:200] = 255

    def short_sighted(view):
        is_thick = cv2.morphologyEx(view.rgb[..., 0], cv2.MORPH_OPEN, np.ones((5, 5))) > 127
        return logits(np.where(is_thick, 5, -5), np.zeros(view.shape))

    passes = Passes(enlarged=Pass(widths=(0, 1), trusts=(0.9, 0), least_area=-1))
    found = at_every_scale(short_sighted, View(picture), passes).strokes > 0
    np.testing.assert_array_equal(found[:, 102:198], (picture[:, 102:198, 0] > 0) & is_enlarged)
