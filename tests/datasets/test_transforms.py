import cv2
import numpy as np
import pytest
from mmengine.runner import set_random_seed

from mmseg_eaformer.datasets import PackTextInputs, RandomLook, RandomScaledCrop, RandomShowThrough


@pytest.fixture
def page():
    """White letters on black, so that the picture is its own answer."""
    ink = cv2.putText(np.zeros((200, 420), np.uint8), "Word", (20, 140), 0, 4, 255, 14) > 127
    image = np.repeat(ink[..., None], 3, axis=2).astype(np.uint8) * 255
    return lambda: dict(img=image.copy(), gt_seg_map=ink.astype(np.uint8), seg_fields=["gt_seg_map"])


@pytest.mark.parametrize("scale", [0.2, 0.5, 1, 2.7])
def test_the_mask_stays_on_the_letters_to_the_pixel(page, scale):
    crop = RandomScaledCrop((96, 128), (scale, scale), max_turn=30)
    for _ in range(10):
        result = crop(page())
        counted = result["gt_seg_map"] != 255
        assert result["img_shape"] == (min(96, int(200 * scale)), min(128, int(420 * scale)))
        assert counted.mean() > 0.5
        np.testing.assert_array_equal(result["gt_seg_map"][counted], result["img"][counted, 0] > 127)


@pytest.mark.parametrize("sideways", [0, 1])
def test_stretched_and_sideways_crops_keep_the_mask_on_the_letters(page, sideways):
    for _ in range(10):
        result = RandomScaledCrop((256, 256), (0.5, 0.5), max_stretch=1.5, sideways_prob=sideways)(page())
        assert result["img_shape"] == ((210, 100) if sideways else (100, 210))
        np.testing.assert_array_equal(result["gt_seg_map"], result["img"][..., 0] > 127)


def test_a_sideways_crop_is_turned_and_not_mirrored(page):
    turned = RandomScaledCrop((500, 500), (1, 1), sideways_prob=1)(page())["img"]
    assert any(np.array_equal(turned, np.rot90(page()["img"], turns)) for turns in (1, 3))


def test_an_unscaled_crop_is_a_slice_of_the_picture():
    noise = np.random.default_rng(0).integers(256, size=(41, 50, 3), dtype=np.uint8)
    slices = np.lib.stride_tricks.sliding_window_view(noise, (16, 15, 3))
    for _ in range(10):
        sample = dict(img=noise, gt_seg_map=noise[..., 0] & 1, seg_fields=["gt_seg_map"])
        crop = RandomScaledCrop((16, 15), (1, 1))(sample)["img"]
        assert (slices == crop).all(axis=(-3, -2, -1)).any()


def test_a_crop_of_everything_is_opencvs_resize(page):
    result = RandomScaledCrop((500, 500), (0.5, 0.5))(page())
    expected = cv2.resize(page()["img"], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    assert np.abs(result["img"].astype(int) - expected).max() <= 1


def test_ignored_pixels_stay_ignored_and_never_blend_into_text(page):
    sample = page()
    sample["gt_seg_map"] *= 255
    assert set(np.unique(RandomScaledCrop((400, 600), (1.7, 1.7))(sample)["gt_seg_map"])) == {0, 255}


def test_crops_can_be_made_to_hold_text():
    mask = np.zeros((900, 900), np.uint8)
    mask[700:712, 100:112] = 1
    crop = RandomScaledCrop((64, 64), (1, 1), text_share=1)
    for _ in range(10):
        sample = dict(img=np.zeros((900, 900, 3), np.uint8), gt_seg_map=mask, seg_fields=["gt_seg_map"])
        assert crop(sample)["gt_seg_map"].any()


def test_show_through_is_fainter_than_the_ink_and_is_not_text(page):
    result, clean = RandomShowThrough(prob=1)(page()), page()
    np.testing.assert_array_equal(result["gt_seg_map"], clean["gt_seg_map"])
    assert 30 < result["img"][clean["gt_seg_map"] == 0].max() < 200


def test_a_new_look_keeps_the_letters_legible(page):
    text = page()["gt_seg_map"] == 1
    for _ in range(20):
        image = RandomLook(invert_prob=0)(page())["img"]
        assert image[text].mean() - image[~text].mean() > 80


def test_polygons_give_the_area_where_there_are_any(page):
    sample = page() | {"gt_area_map": np.eye(200, 420, dtype=np.uint8)}
    np.testing.assert_array_equal(PackTextInputs()(sample)["data_samples"].gt_area.data[0], np.eye(200, 420))


@pytest.mark.parametrize(("by_word", "share"), [(True, 1 / 2), (False, 1 / 101)])
def test_a_small_word_gets_its_share_of_the_crops(by_word, share):
    mask, image = np.zeros((200, 600), np.uint8), np.zeros((200, 600, 3), np.uint8)
    mask[60:140, 60:140] = mask[96:104, 496:504] = 1
    image[:, 300:] = 255
    crop = RandomScaledCrop((32, 32), (1, 1), text_share=1, by_word=by_word)
    set_random_seed(0)
    crops = [crop(dict(img=image, gt_seg_map=mask, seg_fields=["gt_seg_map"])) for _ in range(300)]
    assert np.mean([each["img"].all() for each in crops]) == pytest.approx(share, abs=0.08)
