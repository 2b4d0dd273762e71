"""eaformer erase."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eaformer.cli import main

PAPER = 200
FIRST, SECOND = np.s_[10:30, 10:14], np.s_[10:30, 70:74]


def erase(command):
    return main(["erase", *command.split()])


def save(name, pixels, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(name, **options)


def marking(*bars):
    mask = np.zeros((40, 90), np.uint8)
    for bar in bars:
        mask[bar] = 255
    return mask


def picture(*bars):
    return np.where(marking(*bars), 20, PAPER).astype(np.uint8)


def assert_shows(path, *bars):
    np.testing.assert_allclose(np.asarray(Image.open(path), int), picture(*bars), atol=3)


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.png", lambda mask: mask),
        ("a.bmp.png", lambda mask: ~mask),
        ("a_mask.tif", lambda mask: mask // 255),
        ("a.png", lambda mask: np.dstack([0 * mask] * 3 + [mask])),
    ],
)
def test_only_the_marked_text_goes_however_the_mask_was_saved(contents, name, encode):
    save("in/a.bmp", picture(FIRST, SECOND))
    save(f"in/masks/{name}", encode(marking(FIRST)))
    assert erase("in --masks in/masks -o out") == 0
    assert list(contents("out")) == ["a.erased.png"]
    assert_shows("out/a.erased.png", SECOND)


def test_a_rim_outside_the_mask_goes_too_unless_exact():
    save("a.png", picture(FIRST))
    thin = marking(np.s_[11:29, 11:13])
    save("thin.png", thin)
    assert erase("a.png --masks thin.png -o out") == 0
    assert_shows("out/a.erased.png")
    assert erase("a.png --masks thin.png -o out --exact --skip-existing") == 0
    np.testing.assert_array_equal(
        np.asarray(Image.open("out/a.erased.png"))[thin == 0], picture(FIRST)[thin == 0]
    )


def test_pages_and_namesakes_each_get_their_own_mask():
    both = picture(FIRST, SECOND)
    save("one/book.tif", both, save_all=True, append_images=[Image.fromarray(both)])
    for name in ("one/a.png", "two/a.png"):
        save(name, both)
    bars = {"book.page001": FIRST, "book.page002": SECOND, "a.png": FIRST, "a.png.2": SECOND}
    for stem, bar in bars.items():
        save(f"masks/{stem}.png", marking(bar))
    assert erase("one two --masks masks -o out") == 0
    for stem, bar in bars.items():
        assert_shows(f"out/{stem}.erased.png", SECOND if bar is FIRST else FIRST)


def test_an_edited_mask_is_erased_again_but_a_retouched_result_is_kept():
    save("a.png", picture(FIRST, SECOND))
    for bars, left in [([FIRST], [SECOND]), ([FIRST, SECOND], [])]:
        save("masks/a.png", marking(*bars))
        assert erase("a.png --masks masks -o out --skip-existing") == 0
        assert_shows("out/a.erased.png", *left)
    save("out/a.erased.png", picture(FIRST))
    assert erase("a.png --masks masks -o out") == 1
    assert_shows("out/a.erased.png", FIRST)


def test_our_own_masks_may_lie_among_the_pictures(predict):
    save("in/a.bmp", picture(FIRST))
    assert predict("in -o in") == erase("in --masks in -o out") == 0
    assert_shows("out/a.erased.png")


def test_a_missing_or_unfit_mask_costs_one_picture(contents, capsys):
    for name in "abcd":
        save(f"in/{name}.png", picture(FIRST))
    save("masks/a.png", marking(FIRST))
    save("masks/c.png", marking(FIRST)[:, :50])
    save("masks/d.png", ~marking())
    assert erase("in --masks masks -o out") == 1
    errors = capsys.readouterr().err
    assert all(cause in errors for cause in ("b.png: masks has no mask", "50×40", "d.png marks every pixel"))
    assert list(contents("out")) == ["a.erased.png"]
