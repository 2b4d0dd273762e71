import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from eaformer.errors import InputError
from eaformer.labels.format_survey import choose_label_format, settle_prediction_format
from eaformer.labels.label_formats import read_mask


def painted(text, ink, ground=0, dtype=np.uint8):
    return Image.fromarray(np.where(text[..., None] if np.ndim(ink) else text, ink, ground).astype(dtype))


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette([channel for index in range(256) for channel in colours.get(index, (9, 9, 9))])
    return image


def softened(text):
    grey = text.astype(np.uint8) * 255
    return cv2.addWeighted(grey, 0.6, cv2.blur(grey, (3, 3)), 0.4, 0)


BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)
FORMS = {
    "0-255.png": lambda text: painted(text, 255),
    "0-1.png": lambda text: painted(text, 1),
    "0-1.gif": lambda text: painted(text, 1),
    "1-0.png": lambda text: painted(text, 0, 1),
    "one-bit.png": Image.fromarray,
    "one-bit inverse.tif": lambda text: Image.fromarray(~text),
    "black on white.bmp": lambda text: painted(text, 0, 255),
    "voc palette.png": lambda text: with_palette(text, {0: BLACK, 1: (128, 0, 0)}),
    "mmseg palette.png": lambda text: with_palette(text, {0: (120, 120, 120), 1: (6, 230, 230)}),
    "plain palette.png": lambda text: with_palette(text, {0: BLACK, 1: WHITE}),
    "reversed palette.png": lambda text: with_palette(~text, {0: WHITE, 1: BLACK}),
    "black on white palette.png": lambda text: with_palette(text, {0: WHITE, 1: BLACK}),
    "rgb.png": lambda text: painted(text, WHITE),
    "opaque rgba.png": lambda text: painted(text, WHITE).convert("RGBA"),
    "dark blue.png": lambda text: painted(text, (0, 0, 90)),
    "yellow on white.png": lambda text: painted(text, (255, 255, 0), 255),
    "16-bit.png": lambda text: painted(text, 65535, dtype=np.uint16),
    "16-bit 0-255.png": lambda text: painted(text, 255, dtype=np.uint16),
    "16-bit 0-1.png": lambda text: painted(text, 1, dtype=np.uint16),
    "float.tif": lambda text: painted(text, 1, dtype=np.float32),
    "lossy.jpg": lambda text: painted(text, 255),
    "lossy.webp": lambda text: painted(text, 255),
    "lossy inverse.jpg": lambda text: painted(text, 0, 255),
    "soft.png": lambda text: Image.fromarray(softened(text)),
    "soft red.png": lambda text: Image.fromarray(softened(text)[..., None] * np.uint8([1, 0, 0])),
    "alpha.png": lambda text: painted(text, (0, 0, 0, 255)),
    "overlay.png": lambda text: painted(text, (*RED, 100)),
    "holes.png": lambda text: painted(text, (9, 9, 9, 0), (9, 9, 9, 255)),
    "textseg.png": lambda text: painted(text, 100),
}


def strokes(seed, share=0.15):
    return (np.random.default_rng(seed).random((12, 16)) < share).repeat(3, 0).repeat(3, 1)


def saved(folder, images, name="mask.png"):
    paths = [folder / f"{number} {name}" for number in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.save(path, quality=90) if "lossy" in name else image.save(path)
    return paths


@pytest.mark.parametrize("form", FORMS)
@settings(derandomize=True, deadline=None, max_examples=4)
@given(st.integers(0, 2**16))
def test_the_same_labels_in_any_form_read_the_same(tmp_path_factory, form, seed):
    truths = [strokes(seed), strokes(seed + 1), strokes(seed, share=0), strokes(seed, share=0.7)]
    paths = saved(tmp_path_factory.mktemp("masks"), [FORMS[form](text) for text in truths], form)
    label_format = choose_label_format(paths)
    for path, text in zip(paths, truths, strict=True):
        labels = read_mask(path, label_format)
        assert labels.dtype == np.uint8
        assert np.array_equal(labels, text)


@pytest.mark.parametrize("palette", [None, {0: BLACK, 1: RED, 255: WHITE}, {0: BLACK, 1: WHITE}])
def test_255_is_ignore_throughout_a_set_that_has_it_beside_1(tmp_path, palette):
    truths = [np.where(strokes(1), 255, strokes(0)), strokes(2) * 255, strokes(3)]
    images = [with_palette(t, palette) if palette else Image.fromarray(t.astype(np.uint8)) for t in truths]
    paths = saved(tmp_path, images)
    assert choose_label_format(paths) == "0/1/255"
    assert np.array_equal([read_mask(path, "0/1/255") for path in paths], truths)


def test_a_mix_of_0_1_and_0_255_is_not_guessed_even_in_a_large_set(tmp_path):
    images = [painted(strokes(0), 1)] * 70
    images[33] = painted(strokes(0), 255)
    with pytest.raises(InputError, match=r"33 mask\.png has 255.*label_format"):
        choose_label_format(saved(tmp_path, images))


def test_an_even_split_is_settled_by_the_option_or_the_other_splits(tmp_path):
    even, inverse, usual = saved(tmp_path, [painted(strokes(0, share), 255) for share in (0.5, 0.9, 0.1)])
    with pytest.raises(InputError, match="--label-format"):
        choose_label_format([even])
    assert choose_label_format([even], "white-on-black") == "white-on-black"
    assert choose_label_format([even], other_splits=[inverse]) == "black-on-white"
    with pytest.raises(InputError, match="Save them all one way"):
        choose_label_format([usual], other_splits=[inverse])


def test_0_255_masks_are_never_all_ignored(tmp_path):
    with pytest.raises(InputError, match="If 255 is text"):
        choose_label_format(saved(tmp_path, [painted(strokes(0), 255)]), "0/1/255")


@pytest.mark.parametrize(
    ("value", "label_format"),
    [(2, "0/1/255"), (255, "0/1"), (50, "textseg"), *[(value, "white-on-black") for value in (1, 2, 128)]],
)
def test_a_value_outside_the_format_is_named(tmp_path, value, label_format):
    (path,) = saved(tmp_path, [painted(strokes(0).repeat(2, 0).repeat(2, 1), value)])
    with pytest.raises(InputError, match=rf"0 mask\.png has .*value {value},.*{label_format}"):
        read_mask(path, label_format)


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(InputError, match=r"'binary'.*white-on-black"):
        choose_label_format([], "binary")


@pytest.mark.parametrize(
    ("white", "expected"), [(0.5, "above-127"), (1, "above-127"), (0.9, "black-on-white")]
)
def test_a_poor_prediction_is_not_inverted(tmp_path, white, expected):
    assert settle_prediction_format(saved(tmp_path, [painted(strokes(0, white), 255)])) == expected


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("ink", [(1, 1, 1), (255, 255, 255), (0, 0, 200), (65535, 65535, 65535)])
def test_16_bit_colour_keeps_its_small_values(tmp_path, ink, suffix):
    path, text = tmp_path / f"mask.{suffix}", strokes(0)
    cv2.imwrite(str(path), text[..., None] * np.uint16(ink))
    np.testing.assert_array_equal(read_mask(path, choose_label_format([path])), text)
