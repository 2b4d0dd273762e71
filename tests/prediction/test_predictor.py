import cv2
import numpy as np
import pytest
from PIL import Image

from mmseg_eaformer import InputError, Predictor


@pytest.fixture(scope="module")
def predictor():
    return Predictor(device="cpu")


@pytest.mark.parametrize(
    "shape, text, em, least",
    [
        ((80, 400), "Open daily", 48, 0.9),
        ((600, 1400), "BAKERY", 280, 0.9),
        ((1000, 900), "R", 1000, 0.9),
        ((900, 1200), "Keep this receipt as proof of purchase\n" * 6, 11, 0.6),  # capitals 8 pixels high
    ],
    ids=["line", "sign", "a letter that fills the frame", "small print"],
)
@pytest.mark.parametrize("light_on_dark", [False, True])
def test_text_of_any_size_is_found(predictor, lettering, iou, shape, text, em, least, light_on_dark):
    rgb, truth = lettering(shape, text, em, at=(30, 10 - em // 10))
    assert iou(predictor(255 - rgb if light_on_dark else rgb).mask, truth) > least


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (300, 400), (700, 900)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_has_no_text(predictor, shape, level):
    mask = predictor(np.full(shape, level, np.uint8)).mask
    assert mask.shape == shape
    assert not mask.any()


def test_a_portrait_has_almost_no_text(predictor, photo):
    assert (predictor(photo[:400, :, ::-1]).mask > 0).mean() < 0.002


def test_path_image_and_array_give_one_result(predictor, lettering, tmp_path):
    rgb, _ = lettering((60, 200), "Exit", 40)
    Image.fromarray(rgb).save(tmp_path / "exit.png")
    expected = predictor(rgb)
    assert set(np.unique(expected.mask)) == {0, 255}
    np.testing.assert_array_equal(expected.probability > 0.5, expected.mask > 0)
    for picture in (tmp_path / "exit.png", str(tmp_path / "exit.png"), Image.fromarray(rgb), rgb / 255):
        np.testing.assert_array_equal(predictor(picture).mask, expected.mask)


def test_threshold_and_dilate(predictor, lettering):
    rgb, _ = lettering((60, 200), "Exit", 40)
    plain = predictor(rgb)
    np.testing.assert_array_equal(
        Predictor(device="cpu", threshold=0.9)(rgb).mask > 0, plain.probability > 0.9
    )
    grown = Predictor(device="cpu", dilate=1)
    np.testing.assert_array_equal(grown(rgb).mask, cv2.dilate(plain.mask, np.ones((3, 3), np.uint8)))
    assert not grown(np.zeros((40, 40), np.uint8)).mask.any()


@pytest.mark.parametrize("scale", [0.5, 1, 1.5])
def test_a_fixed_scale_gives_a_mask_of_the_pictures_size(lettering, iou, scale):
    rgb, truth = lettering((101, 333), "Museum", 64)
    assert iou(Predictor(device="cpu", scale=scale)(rgb).mask, truth) > 0.85


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_fast_setting_changes_almost_nothing(lettering, device):
    rgb, _ = lettering((300, 500), "Fresh bread\nand coffee", 60)
    exact = Predictor(device="cpu", precision="fp32")(rgb).mask
    assert (Predictor(device=device)(rgb).mask != exact).mean() < 0.001


@pytest.mark.parametrize(
    "options",
    [
        dict(threshold=1),
        dict(dilate=-1),
        dict(scale=0),
        dict(scale=np.nan),
        dict(device="abacus"),
        dict(weights="x"),
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        Predictor(**options)


def test_a_scale_past_the_limit_is_refused_before_any_work():
    with pytest.raises(InputError, match="limit"):
        Predictor(scale=1000)(np.zeros((100, 100), np.uint8))
