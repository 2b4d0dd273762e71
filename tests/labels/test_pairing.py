from pathlib import Path

import pytest

from eaformer.labels.pairing import Label, pair


def paired(pictures, labels):
    return pair({name: Path(name) for name in pictures}, [Label(name, Path(name)) for name in labels])


@pytest.mark.parametrize(
    "expected",
    [
        {"a.JPG": "a", "x/a.jpg": "x/a", "v1.2.jpg": "v1.2", "v1.3.jpg": "v1.3"},
        {"a.jpg": "gt_a", "b.jpg": "b_GT", "c.jpg": "c_mask", "D.jpg": "d"},
        {"a.jpg": "a", "gt_a.jpg": "gt_a"},
        {"a.jpg": "a.jpg", "a.png": "a"},
        {"a.png": "a.jpg"},
        {"caf\u00e9.jpg": "cafe\u0301"},
        {"x/a.jpg": "a", "b.jpg": "y/b"},
    ],
)
def test_names_that_pair(expected):
    pairing = paired(expected, expected.values())
    assert {str(picture.path): str(picture.mask) for picture in pairing.labelled} == expected
    assert len({picture.name for picture in pairing.labelled}) == len(expected)
    assert pairing.problems == pairing.unused == []


def test_equal_stems_in_different_subfolders_do_not_pair():
    pairing = paired(["x/1.jpg"], ["y/1"])
    assert pairing.unlabelled == [Path("x/1.jpg")]
    assert [label.name for label in pairing.unused] == ["y/1"]


@pytest.mark.parametrize(
    ("pictures", "labels"),
    [(["a.jpg", "a.png"], ["a"]), (["a.jpg"], ["a", "a"]), (["x/a.jpg", "y/a.jpg"], ["a"])],
)
def test_ambiguous_names_are_a_problem(pictures, labels):
    (problem,) = paired(pictures, labels).problems
    assert all(picture in problem for picture in pictures)
