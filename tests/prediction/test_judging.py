from functools import partial

import cv2
import numpy as np
import pytest
from mmengine import Config

from eaformer import Predictor
from eaformer.prediction.judging import PATCH, Opinion, ask_judge, look_closely, shown_to_judge
from eaformer.prediction.network import Logits
from eaformer.prediction.verdict import drop_doubted
from eaformer.prediction.weights import BUNDLED_WEIGHTS, FROZEN_WEIGHTS, read_weights
from mmseg_eaformer import config_path
from mmseg_eaformer.deploy.description import describe

BY_THE_JUDGE_ALONE = (0, 1, 0, 0, 0, 0)


def believes_red(rgb):
    cells = cv2.resize(rgb[..., 0], None, fx=2 / PATCH, fy=2 / PATCH, interpolation=cv2.INTER_AREA)
    return np.where(cells > 127, 5, -5).astype(np.float32)


def bars(shape, *lefts):
    """Letters ten pixels wide. Those that are under 40 pixels apart share an area."""
    strokes = np.full(shape, -5, np.float32)
    for left in lefts:
        strokes[21:61, left : left + 10] = 5
    return Logits(strokes, cv2.dilate(strokes, np.ones((1, 31)))[::2, ::2, None].copy())


def test_a_word_is_kept_or_dropped_whole():
    rgb, logits = np.zeros((301, 401, 3), np.uint8), bars((301, 401), 20, 50, 80, 110, 250, 280)
    rgb[:, :100, 0] = 255
    drop_doubted(logits, ask_judge(believes_red, rgb), None, BY_THE_JUDGE_ALONE)
    np.testing.assert_array_equal(logits.strokes > 0, bars((301, 401), 20, 50, 80, 110).strokes > 0)
    assert (logits.hints[15:25, 125:140] < 0).all()


def test_a_long_strip_gets_several_looks_each_in_its_place():
    seen, rgb = [], np.zeros((201, 6001, 3), np.uint8)
    rgb[:, 5000:5400, 0] = 255
    opinion = ask_judge(lambda rgb: seen.append(rgb.shape) or believes_red(rgb), rgb)
    assert len(seen) == 12 and all(width <= 3 * height for height, width, _ in seen)
    believed = 2 * np.flatnonzero(opinion.log_odds[50] > 0)
    assert (believed.min(), believed.max()) == pytest.approx((5000, 5400), abs=8)


@pytest.mark.parametrize("top", [0, 700, 1190])
def test_a_confident_word_too_small_for_the_judge_is_judged_from_close_by(top):
    rgb, strokes = np.zeros((1201, 1601, 3), np.uint8), np.full((1201, 1601), -5, np.float32)
    for left, confidence, is_red in ((0, 5, True), (500, 5, False), (1000, 1, True), (1560, 5, True)):
        strokes[top : top + 10, left : left + 40] = confidence
        rgb[max(top - 6, 0) : top + 16, max(left - 6, 0) : left + 46, 0] = 255 * is_red
    logits = Logits(strokes, strokes[::2, ::2, None].copy())
    blind = Opinion(np.full(logits.hints.shape[:2], -8, np.float32), cell_area=20**2)
    drop_doubted(logits, blind, partial(look_closely, believes_red, rgb), (-1, 1, 0, 0, 0, 0.5))
    assert (logits.strokes[top + 5, [20, 520, 1020, 1580]] > 0).tolist() == [True, False, False, True]


@pytest.mark.parametrize(("side", "em"), [(1000, 14), (2200, 18)])
def test_a_small_caption_on_a_large_photo_is_found(lettering, photo, iou, side, em):
    rgb = cv2.resize(photo[120:340, 150:370, ::-1], (side, side), interpolation=cv2.INTER_CUBIC)
    ink = lettering((2 * em, 7 * em), "Gate 12", em)[1]
    caption = np.s_[side // 2 : side // 2 + 2 * em, side // 4 : side // 4 + 7 * em]
    rgb[caption][ink] = 0
    assert iou(Predictor(device="cpu")(rgb).mask[caption], ink) > 0.7


@pytest.mark.parametrize(
    ("shape", "patches"),
    [((1, 1), (3, 3)), ((140, 280), (10, 20)), ((768, 1024), (15, 20)), ((6000, 8000), (30, 40))],
)
def test_the_judge_sees_a_bounded_number_of_whole_patches(shape, patches):
    assert shown_to_judge(np.zeros((*shape, 3), np.uint8)).shape[:2] == tuple(PATCH * n for n in patches)


def test_the_bundled_judge_tells_words_from_a_portrait(lettering, photo):
    rgb, truth = lettering((448, 448), "Fresh bread", 60, at=(20, 20))
    rgb[150:] = photo[60:358, 30:478, ::-1]
    opinion = cv2.resize(Predictor(device="cpu").backend.judge(shown_to_judge(rgb)), (448, 448))
    assert opinion[truth].mean() > 2 and opinion[180:].max() < 0


def test_tuning_starts_from_the_bundled_files_own_settings():
    assert (
        describe(Config.fromfile(config_path("eaformer_finetune")).model)
        == read_weights(BUNDLED_WEIGHTS).description
    )


def test_all_bundled_weights_come_to_45_megabytes_at_most():
    package = FROZEN_WEIGHTS.parents[1]
    files = [path for suffix in ("safetensors", "onnx") for path in package.rglob(f"*.{suffix}")]
    assert BUNDLED_WEIGHTS in files and sum(path.stat().st_size for path in files) <= 45e6
