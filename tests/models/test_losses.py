import math

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mmseg_eaformer.models import TextLoss
from mmseg_eaformer.models.area_target import area_from_mask


def test_loss_is_cross_entropy_over_the_pixels_that_count():
    logits, labels = torch.randn(2, 2, 9, 7), torch.tensor([0, 1, 255])[torch.randint(3, (2, 9, 7))]
    expected = torch.nn.functional.cross_entropy(logits, labels, ignore_index=255)
    torch.testing.assert_close(TextLoss(loss_weight=5)(logits, labels), 5 * expected)


def test_dice_term_worked_out_on_paper():
    labels = torch.tensor([0, 1, 255]).repeat_interleave(200).reshape(1, 20, 30)
    dice = 1 - (2 * 100 + 100) / (200 + 200 + 100)  # every chance is a half
    assert TextLoss(dice_weight=0.5)(torch.zeros(1, 2, 20, 30), labels) == pytest.approx(
        math.log(2) + dice / 2
    )


def test_area_is_one_box_for_each_word():
    mask, expected = np.zeros((2, 60, 200), np.uint8)
    for start in (10, 110):
        for letter in range(4):
            mask[20:40, start + 16 * letter : start + 16 * letter + 12] = 1
        expected[20:40, start : start + 60] = 1
    np.testing.assert_array_equal(area_from_mask(mask), expected)


@pytest.mark.parametrize("size, angle", [(1, 0), (1, 35), (3, -60)])
def test_area_turns_and_grows_with_the_word(size, angle):
    word = cv2.putText(np.zeros((600, 600), np.uint8), "HOUSE", (160, 320), 0, size, 255, 2 * size)
    left, top, width, height = cv2.boundingRect(word)
    box = np.zeros_like(word)
    box[top : top + height, left : left + width] = 255
    turn = cv2.getRotationMatrix2D((300, 300), angle, 1)
    word, box = (cv2.warpAffine(picture, turn, (600, 600)) > 127 for picture in (word, box))
    area = area_from_mask(word.astype(np.uint8)) == 1
    assert (area & box).sum() / (area | box).sum() > 0.85


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 24), st.integers(1, 24)), elements=st.sampled_from([0, 1, 255]))
)
def test_area_covers_the_text_and_ignores_what_the_mask_ignores(mask):
    area = area_from_mask(mask)
    assert (area[mask == 1] == 1).all()
    assert ((area == 255) == (mask == 255)).all()
    assert (area == 1).any() == (mask == 1).any()
