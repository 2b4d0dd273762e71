import cv2
import numpy as np
import pytest

from eaformer.errors import InputError
from eaformer.synthesis import SceneGenerator
from eaformer.synthesis.camera import VISIBLE_CHANGE, choose_camera
from eaformer.synthesis.canvas import Canvas
from eaformer.synthesis.chance import Chance
from eaformer.synthesis.scenes import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_the_labels_of_every_kind_of_scene_agree(generator, kind):
    for seed in range(4):
        scene = generator.generate(seed, with_clean=True, kind=kind)
        plain = generator.generate(seed, with_regions=False, kind=kind)
        assert plain.clean is None
        for name in ("image", "mask", "effects", "word_ids"):
            assert np.array_equal(getattr(scene, name), getattr(plain, name))
        assert (scene.effects >= scene.mask).all()
        assert np.unique(scene.word_ids[scene.mask > 0]).tolist() == list(range(1, len(scene.regions) + 1))
        for number, region in enumerate(scene.regions[:5], 1):
            polygon = cv2.fillPoly(np.zeros_like(scene.mask), [region.points.round().astype(np.int32)], 1)
            assert cv2.dilate(polygon, np.ones((5, 5), np.uint8))[scene.word_ids == number].all()


def test_the_clean_picture_differs_at_the_effects_and_nowhere_else(generator, monkeypatch):
    monkeypatch.setattr("eaformer.synthesis.camera._compress", lambda image, quality: image)
    inside = []
    for seed in range(80):
        scene = generator.generate(seed, with_regions=False, with_clean=True)
        change = cv2.absdiff(scene.image, scene.clean).max(axis=-1)
        # Sharpening multiplies a change that was just too faint to count by up to 2.6, and adds its halo.
        assert change[scene.effects == 0].max(initial=0) <= 4 * VISIBLE_CHANGE
        inside.append(change[scene.effects > 0])
    assert np.mean(np.concatenate(inside) >= VISIBLE_CHANGE - 1) > 0.9


def test_a_scene_without_text_is_its_own_clean_picture(generator):
    for seed in range(10):
        scene = generator.generate(seed, with_clean=True, kind="no_text")
        assert np.array_equal(scene.image, scene.clean)
        assert not scene.effects.any() and not scene.word_ids.any()


def test_a_camera_takes_the_same_picture_twice():
    canvas = Canvas(np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8))
    for seed in range(60):
        camera = choose_camera(Chance(seed), canvas, digital=False)
        assert np.array_equal(*(camera.develop(camera.expose(canvas.image)) for _ in range(2)))


def test_cropped_words_often_touch_all_four_sides():
    generator = SceneGenerator((24, 110))
    masks = [generator.generate(seed, with_regions=False, kind="cropped").mask for seed in range(40)]
    assert np.mean([m[0].any() and m[-1].any() and m[:, 0].any() and m[:, -1].any() for m in masks]) > 0.3


def test_an_unknown_kind_is_answered_with_the_known_ones(generator):
    with pytest.raises(InputError, match="watermark"):
        generator.generate(0, kind="postcard")
