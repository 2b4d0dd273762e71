import cv2
import numpy as np
import pytest
from mmengine import Config

from eaformer import Predictor
from eaformer.prediction.judging import PATCH, drop_doubted, shown_to_judge
from eaformer.prediction.network import Logits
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
    drop_doubted(believes_red, BY_THE_JUDGE_ALONE, rgb, logits)
    np.testing.assert_array_equal(logits.strokes > 0, bars((301, 401), 20, 50, 80, 110).strokes > 0)
    assert (logits.hints[15:25, 125:140] < 0).all()


@pytest.mark.parametrize(("lefts", "looks"), [((), 0), ((50,), 1), ((50, 5000), 2)])
def test_a_long_strip_gets_a_look_only_where_there_is_ink(lefts, looks):
    seen = []
    rgb, logits = np.full((200, 6000, 3), 255, np.uint8), bars((200, 6000), *lefts)
    drop_doubted(lambda rgb: seen.append(rgb.shape) or believes_red(rgb), BY_THE_JUDGE_ALONE, rgb, logits)
    assert len(seen) == looks and all(width <= 3 * height for height, width, _ in seen)


@pytest.mark.parametrize(
    ("shape", "patches"),
    [((1, 1), (3, 3)), ((140, 280), (10, 20)), ((768, 1024), (17, 23)), ((6000, 8000), (30, 40))],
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
