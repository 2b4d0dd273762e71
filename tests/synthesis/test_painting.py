import cv2
import numpy as np
import pytest

from eaformer.synthesis.backgrounds import Backgrounds
from eaformer.synthesis.canvas import EVERYWHERE, Canvas, stroke_mask
from eaformer.synthesis.chance import Chance
from eaformer.synthesis.composer import Composer, oversampling
from eaformer.synthesis.lettering import Look, Overlay
from eaformer.synthesis.ornaments import set_on_keys
from eaformer.synthesis.pictograms import Pictograms
from eaformer.synthesis.placement import Placement, Pose
from eaformer.synthesis.typesetting import Block, Word

BAR = np.zeros((100, 100), bool)
BAR[40:60, 20:80] = True


def paint_bar(generator, look, seed=0, ornaments=None):
    """A grey canvas with ``BAR`` on it as its only letter."""
    composer = Composer(
        Chance(seed),
        (100, 100),
        generator.fonts,
        Backgrounds(None, generator.fonts),
        Pictograms(generator.fonts),
    )
    canvas = Canvas(np.full((100, 100, 3), 128, np.uint8))
    block = Block(BAR.astype(np.uint8) * 255, [Word("-", 20, 40, 80, 60)], ornaments)
    composer.add(canvas, block, 60, (49.5, 49.5), Pose(), look)
    return canvas


@pytest.mark.parametrize("look", [Look((255, 255, 0), fancy=2), Look(outlined=True), Look(glow=(255, 0, 0))])
def test_effects_show_in_the_picture_and_not_in_the_mask(generator, look):
    for seed in range(20):
        canvas = paint_bar(generator, look, seed)
        assert np.array_equal(canvas.mask > 0, BAR)
        assert (canvas.image[~BAR] != 128).any()


def test_print_too_small_to_read_is_not_enlarged(generator):
    composer = Composer(Chance(0), (100, 100), generator.fonts, None, None)
    tiny, legible = ([composer.typeface(em).em / oversampling(em) for _ in range(20)] for em in (4, 7))
    assert max(tiny) < 6.3 < min(legible)


def test_ornaments_look_like_letters_and_are_background(generator):
    rule = np.zeros((100, 100), np.uint8)
    rule[70:74] = 255
    canvas = paint_bar(generator, Look((255, 255, 255)), ornaments=rule)
    assert canvas.image[70:74].min() == 255
    assert np.array_equal(canvas.mask > 0, BAR)


def test_ink_of_the_grounds_colour_is_replaced(generator):
    canvas = paint_bar(generator, Look((128, 128, 128)))
    assert np.abs(canvas.image[50, 50].astype(int) - 128).max() >= 20


def test_covered_text_leaves_the_mask(generator):
    canvas = paint_bar(generator, Look())
    left_half = np.zeros((100, 100), np.uint8)
    left_half[:, :50] = 255
    canvas.cover(EVERYWHERE, left_half, (0, 0, 0))
    assert np.array_equal(canvas.mask > 0, BAR & (left_half == 0))


@pytest.mark.parametrize("end_y", [80, 130, 200, 310])
def test_a_hairline_between_stems_stays_unbroken(end_y):
    fine = np.zeros((400, 400), np.uint8)
    fine[:, 23:71] = fine[:, 325:377] = 255
    cv2.line(fine, (50, 80), (350, end_y), 255, 2)  # about a third of a pixel once shrunk
    mask = stroke_mask(cv2.resize(fine, (40, 40), interpolation=cv2.INTER_AREA), em=40)
    assert cv2.connectedComponents(mask)[0] == 2
    assert np.count_nonzero(mask[:, 10:30]) <= 2 * 20


def test_a_thick_stroke_keeps_its_area():
    fine = cv2.circle(np.zeros((800, 800), np.uint8), (403, 398), 300, 255, -1)
    mask = stroke_mask(cv2.resize(fine, (80, 80), interpolation=cv2.INTER_AREA), em=80)
    assert np.count_nonzero(mask) == pytest.approx(np.pi * 30**2, rel=0.01)


@pytest.mark.parametrize(
    "pose",
    [Pose(), Pose(2.0, 0.2, (0.2, -0.1)), Pose(0.3, arc=2.5), Pose(arc=-1.5), Pose(wave=0.06, phase=1)],
)
def test_points_and_pixels_land_together(pose):
    layer = cv2.circle(np.zeros((40, 160), np.uint8), (130, 12), 3, 255, -1)
    place = Placement(layer.shape, (200, 220), (100.3, 95.0), 0.9, pose)
    scene = np.zeros((200, 220), np.uint8)
    scene[place.box] = place.warp(layer)
    moments = cv2.moments(scene)
    centre = (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"])
    assert centre == pytest.approx(place.to_scene(np.array([[130.0, 12.0]]))[0], abs=0.2)


def test_each_key_holds_its_letter_and_its_ring_is_not_ink():
    letter = Block(np.full((30, 20), 255, np.uint8), [Word("I", 0, 0, 20, 30)])
    for seed in range(40):
        keys = set_on_keys(Chance(seed), [letter] * 3, 40)
        boxes = cv2.connectedComponentsWithStats(keys.ink)[2][1:, :4].tolist()
        assert boxes == [[word.left, word.top, 20, 30] for word in keys.words]
        assert keys.panel is None or keys.panel[keys.ink > 0].min() > 127
        assert keys.ornaments is None or keys.ornaments[keys.ink > 0].mean() < 10


def test_an_outline_is_as_thick_as_asked_and_leaves_with_the_letter(generator):
    canvas = paint_bar(generator, Look(overlay=Overlay((255, 255, 255), outline=6)))
    assert canvas.image[32:42, 50, 0].tolist()[2:] == [0] * 6 + [255] * 2
    assert canvas.image[32, 50, 0] == 128
    assert (canvas.bare == 128).all()


def test_an_ornament_and_its_effects_stay_when_the_letters_go(generator):
    rule = np.zeros((100, 100), np.uint8)
    rule[90:94] = 255
    for seed in range(10):
        canvas = paint_bar(generator, Look((255, 255, 255), outlined=True), seed, rule)
        assert np.array_equal(canvas.bare[78:], canvas.image[78:])
        assert (canvas.bare[89] != 128).any() and (canvas.bare[:78] == 128).all()
