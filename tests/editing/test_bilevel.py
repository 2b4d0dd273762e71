import cv2
import numpy as np
import pytest

from eaformer.editing.bilevel import bilevel


def logits_of(mask):
    return np.where(mask, 5, -8).astype(np.float32)


def photographed(coverage, paper, ink):
    coverage = cv2.GaussianBlur(coverage.astype(np.float32), (0, 0), 0.6)[..., None]
    return (np.multiply(paper, 1 - coverage) + np.multiply(ink, coverage)).round().astype(np.uint8)


@pytest.mark.parametrize(
    ("paper", "ink"), [((240,) * 3, (20,) * 3), ((20, 20, 60), (250,) * 3), ((200, 60, 60), (60, 130, 60))]
)
def test_text_of_any_colour_is_ink_in_light_and_shadow(lettering, iou, paper, ink):
    truth = lettering((70, 700), "Minutes of the parish council", 40)[1]
    shadow = 0.65 + 0.35 * np.tanh((np.arange(700) - 300) / 30)
    page = (photographed(truth, paper, ink) * shadow[:, None]).astype(np.uint8)
    assert iou(bilevel(page, logits_of(truth)), truth) > 0.95


def test_a_hairline_that_the_mask_broke_is_whole():
    coverage = np.zeros((40, 40))
    coverage[10:30, 12:15] = coverage[10:30, 19:22] = 1
    coverage[20, 15:19] = 0.45
    ink = bilevel(photographed(coverage, (240,) * 3, (20,) * 3), logits_of(coverage > 0.5))
    np.testing.assert_array_equal(ink, coverage > 0)


def test_a_stain_is_paper_and_a_huge_stroke_is_solid():
    stroke, stain = np.zeros((2, 200, 300), bool)
    stroke[20:180, 20:140] = stain[50:90, 200:250] = True
    ink = bilevel(photographed(stroke | stain, (240,) * 3, (20,) * 3), logits_of(stroke))
    np.testing.assert_array_equal(ink, stroke)


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 30)])
@pytest.mark.parametrize("is_text", [False, True])
def test_a_blank_picture_follows_the_model(shape, is_text):
    assert (bilevel(np.zeros((*shape, 3), np.uint8), logits_of(np.full(shape, is_text))) == is_text).all()
