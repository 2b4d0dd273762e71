"""Erasing, against pictures that were drawn both with and without their text."""

import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.editing.effects import find_effects
from eaformer.editing.erasing import erase
from eaformer.editing.layers import text_layer
from eaformer.errors import InputError

SHAPE = (120, 330)
Y, X = np.indices(SHAPE)
WHITE = np.full((*SHAPE, 3), 255, np.uint8)
SHADED = np.dstack([90 + 0.6 * Y, 150 + 0.1 * X, 200 - 0.5 * Y + 0.002 * Y * Y]).round().astype(np.uint8)
TONE = np.where((((X + Y) % 6 < 2) & ((X - Y) % 6 < 2))[..., None], 0, WHITE)


@pytest.fixture(scope="module")
def coverage(lettering):
    """From 0 to 1, with soft edges."""
    large = lettering((4 * SHAPE[0], 4 * SHAPE[1]), "Night ferry", 160, (150, 130))[1]
    return cv2.resize(large.astype(np.float32), SHAPE[::-1], interpolation=cv2.INTER_AREA)


def painted(ground, *coats):
    for cover, colour in coats:
        ground = ground * (1 - cover[..., None]) + cover[..., None] * np.array(colour)
    return ground.round().astype(np.uint8)


def grown(coverage, radius):
    return cv2.dilate(coverage, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2))


def without_text(picture, coverage, hint=None):
    return erase(picture, find_effects(picture, coverage > 0.5, hint))


def difference(first, second):
    return np.atleast_3d(cv2.absdiff(first, second)).max(axis=2)


EFFECTS = {
    "thin outline": lambda coverage: grown(coverage, 2),
    "thick outline": lambda coverage: grown(coverage, 7),
    "shadow": lambda coverage: np.roll(coverage, (4, -5), (0, 1)),
    "outline and shadow": lambda coverage: np.maximum(
        *(np.roll(grown(coverage, 2), n, (0, 1)) for n in (0, 4))
    ),
    "glow": lambda coverage: cv2.GaussianBlur(grown(coverage, 2), (0, 0), 4),
}


@pytest.mark.parametrize("effect", EFFECTS)
def test_effects_leave_no_trace_on_a_shaded_ground(coverage, effect):
    picture = painted(SHADED, (EFFECTS[effect](coverage), 0), (coverage, 255))
    assert difference(without_text(picture, coverage), SHADED).max() <= 3


@pytest.mark.parametrize("effect", ["none", *EFFECTS])
def test_effects_are_found_on_a_busy_ground_and_little_else(coverage, effect):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 100, WHITE.shape), (0, 0), 2)
    ground = (150 + noise).clip(0, 255).astype(np.uint8)
    picture = painted(ground, (EFFECTS.get(effect, np.zeros_like)(coverage), 0), (coverage, 255))
    hole, changed = find_effects(picture, coverage > 0.5) > 0, difference(picture, ground)
    assert hole[changed > 30].mean() > 0.99
    assert grown((changed > 0).view(np.uint8), 7)[hole].all()


@pytest.mark.parametrize("hinted", [False, True])
@pytest.mark.parametrize("gap", [2, 3, 6])
@pytest.mark.parametrize("quality", [None, 70])
def test_a_tight_balloon_keeps_its_line_and_stays_white(coverage, gap, quality, hinted):
    left, top, width, height = cv2.boundingRect((coverage > 0).view(np.uint8))
    clean, inside = TONE.copy(), np.s_[top - gap : top + height + gap, left - gap : left + width + gap]
    clean[top - gap - 2 : top + height + gap + 2, left - gap - 2 : left + width + gap + 2] = 0
    clean[inside] = 255
    picture = painted(clean, (coverage, 0))
    if quality:
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)
    erased = without_text(picture, coverage, 6 * grown(coverage, 2) - 3 if hinted else None)
    assert (erased[coverage > 0] == 255).all()
    np.testing.assert_array_equal(erased[clean == 0], picture[clean == 0])


@pytest.mark.parametrize("quality", [40, 75, 95])
def test_ringing_leaves_no_haze(coverage, quality):
    encoded = cv2.imencode(".jpg", painted(WHITE, (coverage, 0)), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    picture = cv2.imdecode(encoded, 1)
    assert np.sum(without_text(picture, coverage) < 252) < 0.01 * np.sum(picture < 252)


def test_screentone_continues_under_a_white_outline(coverage):
    erased = without_text(painted(TONE, (grown(coverage, 3), 255), (coverage, 0)), coverage)
    assert np.count_nonzero(difference(erased, TONE) > 30) < 10


@pytest.mark.parametrize("area", [np.s_[60:62], np.s_[:, 101:103], np.s_[58:]])
def test_straight_lines_and_edges_continue(coverage, area):
    clean = WHITE.copy()
    clean[area] = 120
    assert (
        np.count_nonzero(difference(without_text(painted(clean, (coverage, 0)), coverage), clean) > 30) < 10
    )


def test_the_network_continues_curved_edges_better_than_interpolation(coverage, monkeypatch):
    pytest.importorskip("onnxruntime")
    clean = (SHADED * (0.7 + 0.3 * np.tanh(8 * np.sin(np.hypot(X - 150, Y - 170) / 12)))[..., None]).astype(
        np.uint8
    )
    learned = erase(clean, coverage > 0)
    monkeypatch.setattr("eaformer.editing.erasing.open_filler", lambda: None)
    classical = erase(clean, coverage > 0)
    assert cv2.PSNR(learned, clean) > cv2.PSNR(classical, clean) + 1 > 30


def test_words_outside_the_mask_stay(coverage):
    picture, first_word = painted(SHADED, (coverage, 0)), X < 165
    assert not coverage[:, 164:166].any()
    erased = without_text(picture, coverage * first_word)
    assert difference(erased, np.where(first_word[..., None], SHADED, picture)).max() <= 1


def test_a_hint_finds_a_white_outline_on_line_art(coverage):
    clean = np.where((Y % 9 == 0)[..., None], 0, WHITE)
    outline = grown(coverage, 4)
    picture = painted(clean, (outline, 255), (coverage, 0))
    erased = without_text(picture, coverage, 6 * outline - 3)
    assert np.count_nonzero(difference(erased, clean) > 30) < 10


def test_a_hint_counts_only_where_it_touches_the_letters(coverage):
    picture = np.random.default_rng(0).integers(0, 256, WHITE.shape, np.uint8)
    halo, stray = grown(coverage, 6) > 0.5, (Y < 20) & (X < 20)
    hole = find_effects(picture, coverage > 0.5, np.where(halo | stray, 3, -3).astype(np.float32))
    assert hole[halo].all()
    assert not hole[stray].any()


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("drawn_in", [np.s_[:], np.s_[3:], np.s_[:3]], ids=["both", "alpha", "hidden colour"])
def test_text_on_a_transparent_ground_goes_from_every_channel(coverage, depth, drawn_in):
    picture = np.zeros((*SHAPE, 4), depth)
    picture[..., drawn_in] = coverage[..., None] * np.iinfo(depth).max
    picture[coverage > 0, drawn_in] |= 1
    assert not without_text(picture, coverage).any()


def test_sixteen_bits_are_filled_to_the_last_bit(coverage):
    picture = (51234 * (1 - coverage)).astype(np.uint16)
    assert (without_text(picture, coverage) == 51234).all()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.sampled_from([(), (3,), (4,)]),
    st.sampled_from([np.uint8, np.uint16]),
    st.sampled_from([2, 8, 60]),
    st.floats(0, 1),
    st.integers(0, 99),
)
def test_only_the_hole_changes_and_nothing_of_it_is_read(shape, channels, depth, blobs, share, seed):
    rng = np.random.default_rng(seed)
    hole = cv2.resize(rng.random((blobs, blobs)), shape[::-1]) <= share
    pixels, other = rng.integers(0, np.iinfo(depth).max, (2, *shape, *channels), depth)
    other[~hole] = pixels[~hole]
    before, erased = pixels.copy(), erase(pixels, hole)
    assert erased.dtype == depth
    np.testing.assert_array_equal(erased[~hole], pixels[~hole])
    np.testing.assert_array_equal(erase(other, hole), erased)
    assert (effects := find_effects(pixels, hole))[hole].all()
    assert text_layer(pixels, hole, effects).shape == (*shape, 4)
    np.testing.assert_array_equal(pixels, before)


def test_a_huge_letter_needs_a_few_times_the_pictures_memory():
    y, x = np.ogrid[:1200, :1200]
    clean = np.dstack([128 + 60 * np.sin(x / 300) * np.cos(y / 400)] * 3).astype(np.uint8)
    letter = np.abs(np.hypot(x - 600, y - 600) - 400) < 60
    picture = np.where(letter[..., None], 0, clean)
    tracemalloc.start()
    erased = erase(picture, find_effects(picture, letter))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert difference(erased, clean).max() <= 8
    assert peak < 10 * picture.nbytes


def test_a_hole_of_another_size_is_refused():
    with pytest.raises(InputError, match="shape"):
        erase(WHITE, np.zeros((5, 5), np.uint8))


@pytest.mark.parametrize("effect", ["none", "thick outline", "shadow"])
@pytest.mark.parametrize("ground", [SHADED, np.full_like(WHITE, (0, 255, 0))], ids=["shaded", "green"])
def test_a_layer_looks_as_if_it_was_drawn_on_the_new_ground(coverage, ground, effect):
    ink = (250, 30, 40)
    picture = painted(ground, (EFFECTS.get(effect, np.zeros_like)(coverage), 0), (coverage, ink))
    layer = text_layer(picture, coverage > 0.5, find_effects(picture, coverage > 0.5))
    moved = painted(WHITE, (layer[..., 3] / 255, layer[..., :3]))
    tinted = np.abs(layer[layer[..., 3] > 0, :3] - np.array(ink)).max(axis=1) > 25
    assert tinted.sum() <= (8 if effect == "shadow" else 0)  # where the shadow's edge meets a letter's
    assert difference(moved, painted(WHITE, (coverage, ink)))[coverage > 0].mean() < (
        6 if effect == "shadow" else 2
    )


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_layer_from_a_transparent_ground_is_the_picture_itself(coverage, depth):
    full = np.iinfo(depth).max
    picture = (np.dstack([np.full((*SHAPE, 3), (0.2, 0.4, 1)), 0.8 * coverage]) * full).round().astype(depth)
    layer = text_layer(picture, coverage > 0.5, find_effects(picture, coverage > 0.5))
    assert layer.dtype == depth
    assert difference(layer, picture)[coverage > 0].max() < 0.03 * full
    assert not layer[coverage == 0, 3].any()
