import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.prediction.scales import at_every_scale, at_one_scale
from eaformer.prediction.tiling import CELL, blend_in, cell_grid
from mmseg_eaformer.deploy.torch_backend import Logits


def red_and_green(rgb):
    """A network whose answer shows where each pixel came from."""
    return Logits(rgb[..., 0].astype(np.float32), rgb[..., 1].astype(np.float32))


@pytest.mark.parametrize("shape", [(1, 1), (17, 1025), (2100, 1300), (40, 13_000)])
def test_tiles_put_every_pixel_back_in_its_place(shape):
    picture = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    np.testing.assert_allclose(at_one_scale(red_and_green, picture, 1), picture[..., 0], atol=1e-3)


def test_tiles_that_disagree_leave_no_seam():
    answers = iter([0, 100, 0, 100, 0, 100])

    def fickle(rgb):
        return Logits(*np.full((2, *rgb.shape[:2]), next(answers), np.float32))

    strokes = at_one_scale(fickle, np.zeros((1500, 2500, 3), np.uint8), 1)
    assert (strokes.min(), strokes.max()) == (0, 100)
    assert max(np.abs(np.diff(strokes, axis=axis)).max() for axis in (0, 1)) < 5


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 300), st.integers(1, 300), st.floats(0, 0.2), st.integers(0, 99))
def test_chosen_cells_get_their_own_pixels_by_their_trust(height, width, share, seed):
    random = np.random.default_rng(seed)
    picture = random.integers(0, 256, (height, width, 3), np.uint8)
    trust = (random.random(cell_grid(picture.shape)) < share).astype(np.float32)
    logits = Logits(*np.zeros((2, height, width), np.float32))
    blend_in(red_and_green, picture, logits, trust)
    weight = cv2.resize(trust, None, fx=CELL, fy=CELL)[:height, :width]
    np.testing.assert_allclose(logits.area, weight * picture[..., 1], atol=1e-3)


def test_trusted_cells_count_only_inside_the_boxes_round_wanted_ones():
    picture, (strokes,) = np.full((160, 160, 3), 200, np.uint8), np.zeros((1, 160, 160), np.float32)
    wanted = np.diag(np.arange(10) // 3 == 1)
    blend_in(red_and_green, picture, [strokes], np.ones((10, 10)), wanted)
    assert (strokes[56:88, 56:88] == 200).all()
    assert cv2.boundingRect((strokes > 0).view(np.uint8)) == (40, 40, 64, 64)


def test_finer_passes_run_only_near_text():
    picture, seen = np.zeros((1200, 1600, 3), np.uint8), []
    picture[600:602, 300:400] = 255

    def bright(rgb):
        seen.append(rgb[..., 0].size)
        return Logits(*[np.where((rgb[..., 0] > 20) & (rgb[..., 0] != 128), 5, -5).astype(np.float32)] * 2)

    assert (at_every_scale(bright, picture)[600:602, 302:398] > 0).all()
    assert sum(seen) < 0.35 * 1200 * 1600


@pytest.mark.parametrize(("area", "is_found"), [(-0.5, True), (-3, False)])
def test_a_doubtful_area_gets_a_look_at_full_size(area, is_found):
    picture = np.zeros((600, 800, 3), np.uint8)
    picture[300, 300:400] = 255  # no coarser pass sees it at this brightness

    def keen(rgb):
        return Logits(np.where(rgb[..., 0] > 200, 5, -5).astype("f4"), np.full(rgb.shape[:2], area, "f4"))

    assert (at_every_scale(keen, picture)[300, 300:400] > 0).all() == is_found
