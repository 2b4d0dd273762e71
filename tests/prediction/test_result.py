import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

from eaformer import InputError, Predictor


@pytest.fixture(scope="module")
def predictor():
    return Predictor(device="cpu")


@pytest.fixture(scope="module")
def notice(lettering):
    return lettering((240, 330), "Open\n\nClosed", 60, at=(20, 10))


def test_chosen_words_are_erased_and_the_others_stay(predictor, notice):
    rgb, _ = notice
    prediction, paper = predictor(rgb), rgb[0, 0]
    erased = prediction.erase([word for word in prediction.words if word.box[0].start < 100])
    assert np.abs(erased[:110].astype(int) - paper).max() <= 3
    np.testing.assert_array_equal(erased[110:], rgb[110:])
    assert np.abs(prediction.erase().astype(int) - paper).max() <= 3
    np.testing.assert_array_equal(prediction.erase([]), rgb)


def test_erasing_starts_from_the_array_as_it_was_and_keeps_its_depth(predictor, notice):
    frame = notice[0].astype(np.uint16) * 257
    paper, prediction = frame[0, 0].copy(), predictor(frame)
    frame[:] = 0
    assert prediction.erase().dtype == np.uint16
    np.testing.assert_array_equal(prediction.erase()[0, 0], paper)


@pytest.mark.parametrize("box", [(0, 121, 330, 200), (-5, 125, 9999, 115)])
def test_a_box_keeps_only_its_own_text(predictor, notice, iou, box):
    rgb, truth = notice
    mask = predictor(rgb, box).mask
    assert not mask[:121].any()
    assert iou(mask[121:], truth[121:]) > 0.9


@pytest.mark.parametrize("box", [(330, 0, 5, 5), (0, 0, 0, 5), (-9, -9, 9, 20)])
def test_a_box_beside_the_picture_is_refused(predictor, notice, box):
    with pytest.raises(InputError, match="holds nothing"):
        predictor(notice[0], box)


@pytest.mark.parametrize("pickled", [False, True])
def test_text_under_an_alpha_of_zero_is_erased_too(predictor, notice, pickled):
    rgb, _ = notice
    alpha = np.full(rgb.shape[:2], 255, np.uint8)
    alpha[110:] = 0
    prediction = predictor(np.dstack([rgb, alpha]))
    prediction = pickle.loads(pickle.dumps(prediction)) if pickled else prediction
    assert not prediction.mask[110:].any()
    erased = prediction.erase()
    assert np.abs(erased[..., :3].astype(int) - rgb[0, 0]).max() <= 3
    np.testing.assert_array_equal(erased[..., 3], alpha)
    np.testing.assert_array_equal(prediction.within(alpha > 0).erase()[110:, :, :3], rgb[110:])


def test_a_scan_of_12_bits_is_erased_like_its_8_bit_copy(predictor, notice):
    rgb, _ = notice
    erased = predictor(rgb.astype(np.uint16) * 16).erase()
    assert np.abs(erased / 16 - rgb[0, 0]).max() <= 3


@pytest.mark.parametrize("mode", ["LA", "I;16", "RGBA"])
def test_a_file_and_its_pil_image_are_erased_alike_even_once_the_file_is_gone(
    predictor, notice, tmp_path, mode
):
    grey = Image.fromarray(notice[0]).convert("L")
    image = (
        Image.fromarray(np.asarray(grey).astype(np.uint16) * 257) if mode == "I;16" else grey.convert(mode)
    )
    image.save(path := tmp_path / "notice.png")
    from_file = predictor(path)
    path.unlink()
    erased = predictor(image).erase()
    assert (erased.dtype, erased.shape[2:]) == ((np.uint16, ()) if mode == "I;16" else (np.uint8, (4,)))
    np.testing.assert_array_equal(from_file.erase(), erased)


def test_dilate_widens_what_is_erased_by_exactly_its_pixels(predictor, notice):
    plain, wider = predictor(notice[0]).effects, Predictor(device="cpu", dilate=5)(notice[0]).effects
    y, x = np.ogrid[-5:6, -5:6]
    np.testing.assert_array_equal(wider, cv2.dilate(plain, (np.hypot(x, y) < 5.5).astype(np.uint8)))
