import numpy as np
import pytest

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
