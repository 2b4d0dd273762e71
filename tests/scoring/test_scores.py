import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.labels.regions import make_region
from eaformer.scoring.mask_scores import count_pixels
from eaformer.scoring.polygon_scores import count_words
from eaformer.scoring.scores import scores

seeded = settings(derandomize=True, deadline=None, max_examples=30)


def pixels(mask):
    return set(zip(*mask.nonzero(), strict=True))


def rim(inside, outside):
    steps = range(-2, 3)
    return {(y, x) for y, x in inside if any((y + dy, x + dx) in outside for dy in steps for dx in steps)}


def random_pair(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(np.uint8([0, 1, 255]), (3, 4)).repeat(6, 0).repeat(6, 1)
    return (rng.random((3, 3)) < 0.5).repeat(6, 0).repeat(8, 1), labels


@seeded
@given(st.lists(st.integers(0, 2**16), min_size=1, max_size=3))
def test_ious_against_sets_of_pixels(seeds):
    pairs = [random_pair(seed) for seed in seeds]
    totals = np.zeros(4)
    for predicted, labels in pairs:
        text, background = pixels(labels == 1), pixels(labels == 0)
        found = pixels(predicted) & (text | background)
        text_rim, found_rim = rim(text, background), rim(found, (text | background) - found)
        totals += [len(text & found), len(text | found), len(text_rim & found_rim), len(text_rim | found_rim)]
    result = scores([count_pixels(*pair) for pair in pairs])
    assert result["fgIoU"] == pytest.approx(100 * totals[0] / max(1, totals[1]))
    assert result["BoundaryIoU"] == pytest.approx(100 * totals[2] / max(1, totals[3]))
    assert result["Fscore"] == pytest.approx(200 * result["fgIoU"] / (100 + result["fgIoU"]))


@seeded
@given(st.integers(0, 2**16))
def test_predictions_on_ignored_pixels_change_nothing(seed):
    predicted, labels = random_pair(seed)
    assert count_pixels(predicted ^ (labels == 255), labels) == count_pixels(predicted, labels)


def test_the_two_f_scores_on_a_worked_example():
    rows = [([1, 1, 0, 0], [1, 1, 1, 1]), ([1, 1, 1, 1], [1, 0, 0, 0]), ([0, 0, 0, 0], [0, 0, 0, 0])]
    result = scores([count_pixels(np.array([row], bool), np.uint8([labels])) for row, labels in rows])
    assert (result["Precision"], result["Recall"]) == (50, 60)
    assert result["Fscore"] == pytest.approx(600 / 11)
    # Mean precision (1 + 1/4 + 0) / 3, mean recall (1/2 + 1 + 0) / 3.
    assert result["FscorePerImage"] == pytest.approx(500 / 11)


def test_polygon_scores_at_their_thresholds():
    regions = [
        make_region([0, 0, 9, 9]),
        make_region([20, 0, 29, 9]),
        make_region([-5, 15, 4, 30]),
        make_region([40, 0, 49, 9], "###"),
    ]
    predicted = np.zeros((20, 60), bool)
    predicted[0, 0:10] = True  # a tenth of the first word
    predicted[0, 20:29] = True  # just under a tenth of the second
    predicted[15, 0:3] = True  # over a tenth of what the picture shows of the third
    predicted[5, [45, 52, 53]] = True  # in the illegible one, 3 pixels from it, and 4
    result = scores([count_words(predicted, regions)])
    assert result["PixelPrecision"] == pytest.approx(100 * 24 / 25)
    assert result["WordRecall"] == pytest.approx(100 * 2 / 3)
    assert "fgIoU" not in result
