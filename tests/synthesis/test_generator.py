import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

from eaformer.errors import InputError
from eaformer.synthesis import SceneGenerator


@pytest.fixture(scope="module")
def scenes(generator):
    return [generator.generate(seed) for seed in range(200)]


@pytest.fixture(scope="module")
def with_text(scenes):
    return [scene for scene in scenes if scene.mask.sum() > 200]


def rims(scene):
    """The pixels just inside and just outside the strokes."""
    kernel = np.ones((5, 5), np.uint8)
    return scene.mask > cv2.erode(scene.mask, kernel), cv2.dilate(scene.mask, kernel) > scene.mask


def test_a_seed_gives_one_scene_whatever_came_before(generator, scenes):
    copy = pickle.loads(pickle.dumps(generator))
    for seed in (150, 3, 77):
        again = copy.generate(seed, with_regions=False)
        assert np.array_equal(again.image, scenes[seed].image)
        assert np.array_equal(again.mask, scenes[seed].mask)
    assert len({scene.image.tobytes() for scene in scenes}) == len(scenes)
    assert not np.array_equal(generator.generate(-1).image, scenes[1].image)


@pytest.mark.parametrize("size", [(16, 16), (17, 300), (700, 45)])
def test_any_size(size):
    generator = SceneGenerator(size)
    for seed in range(40):
        scene = generator.generate(seed)
        assert (scene.image.shape, scene.image.dtype) == ((*size, 3), np.uint8)
        assert (scene.mask.shape, scene.mask.dtype) == (size, np.uint8)
        assert scene.mask.max() <= 1


def test_text_in_the_mask_can_be_seen(with_text):
    gaps = []
    for scene in with_text:
        inside, outside = rims(scene)
        gaps.append(np.abs(scene.image[inside].mean(axis=0) - scene.image[outside].mean(axis=0)).max())
    assert np.percentile(gaps, 5) > 10


def test_the_mask_lies_on_the_letters_to_the_pixel(with_text):
    offsets = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    best = []
    for scene in with_text:
        grey = cv2.cvtColor(scene.image, cv2.COLOR_RGB2GRAY).astype(np.float32)
        grey -= cv2.blur(grey, (9, 9))
        fits = [abs((np.roll(scene.mask, offset, axis=(0, 1)) * grey).sum()) for offset in offsets]
        best.append(offsets[np.argmax(fits)])
    assert best.count((0, 0)) > 0.8 * len(best)  # a shadow may pull the rest aside


def test_polygons_hold_the_mask_and_stay_in_the_picture(scenes):
    for scene in scenes:
        inside = np.zeros_like(scene.mask)
        for region in scene.regions:
            assert region.text and region.points.min() >= 0 and region.points.max() <= 255
            cv2.fillPoly(inside, [region.points.round().astype(np.int32)], 1)
        stray = scene.mask > cv2.dilate(inside, np.ones((3, 3), np.uint8))
        assert stray.sum() <= 5 + 0.01 * scene.mask.sum()
        assert scene.mask.any() or not scene.regions


def test_scenes_vary(scenes, with_text):
    assert 0.03 < np.mean([not scene.mask.any() for scene in scenes]) < 0.18
    light = [scene.image[rims(scene)[0]].mean() > scene.image[rims(scene)[1]].mean() for scene in with_text]
    assert 0.35 < np.mean(light) < 0.65
    assert 0.07 < np.mean([len(scene.regions) > 25 for scene in scenes]) < 0.4
    heights = [min(cv2.minAreaRect(r.points)[1]) for scene in scenes for r in scene.regions if not r.ignored]
    assert np.percentile(heights, 5) < 9 and max(heights) > 150


def test_backgrounds_come_from_the_folder(tmp_path):
    green = np.zeros((3, 5, 3), np.uint8) + np.uint8([0, 255, 0])
    Image.fromarray(green).save(tmp_path / "tiny.png")

    def green_share(generator):
        pixels = np.stack([generator.generate(seed).image for seed in range(40)]).astype(int)
        return np.mean(pixels[..., 1] > pixels[..., ::2].max(axis=-1) + 120)

    assert green_share(SceneGenerator((64, 64), tmp_path)) > 0.02 + green_share(SceneGenerator((64, 64)))


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "L"])
def test_a_drawings_colour_shows_in_the_pictures_and_not_in_the_masks(tmp_path, mode):
    scenes = []
    for name, level in (("black", 0), ("grey", 60)):
        (tmp_path / name).mkdir()
        Image.new("RGBA", (90, 60), (level, level, level, 255)).convert(mode).save(tmp_path / name / "a.png")
        generator = SceneGenerator((96, 96), drawings=tmp_path / name)
        scenes.append([generator.generate(seed, with_regions=False) for seed in range(100)])
    changed = [(a, b) for a, b in zip(*scenes, strict=True) if not np.array_equal(a.image, b.image)]
    assert 10 < len(changed) < 50
    # The ink is chosen against its ground, which can change the draws that follow.
    assert np.mean([np.array_equal(a.mask, b.mask) for a, b in changed]) > 0.5


@pytest.mark.parametrize("size", [(0, 64), (64, 10**5), 64, (64.5, 64), (64, 64, 3)])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="size"):
        SceneGenerator(size)


@pytest.mark.parametrize("option", ["backgrounds", "fonts", "drawings"])
def test_a_missing_or_empty_folder_is_named(tmp_path, option):
    with pytest.raises(InputError, match="nowhere does not exist"):
        SceneGenerator(**{option: tmp_path / "nowhere"})
    with pytest.raises(InputError, match="holds no"):
        SceneGenerator(**{option: tmp_path})
