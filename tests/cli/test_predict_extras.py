"""The further results, and --detector."""

import json
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from eaformer import Predictor
from eaformer.cli import main
from eaformer.editing.erasing import erase
from eaformer.labels.polygons import read_regions


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sign(lettering):
    """With noise, so that any changed pixel shows."""
    rgb, truth = lettering((96, 240), "Exit", 56, at=(40, 14))
    return rgb + np.random.default_rng(0).integers(0, 4, rgb.shape, np.uint8), truth


def predict(command):
    return main(["predict", *command.split()])


def unchanged(path):
    return cv2.imread(path, cv2.IMREAD_UNCHANGED)


def test_words_are_a_labelme_file_that_points_at_its_picture(tmp_path, sign):
    Image.fromarray(sign[0]).save("a.png")
    Image.new("RGB", (40, 30)).save("blank.png")
    assert predict("a.png blank.png -o out --words") == 0
    document = json.loads((tmp_path / "out/a.json").read_text())
    assert (tmp_path / "out" / document["imagePath"]).samefile("a.png")
    assert (document["imageHeight"], document["imageWidth"]) == (96, 240)
    assert document["shapes"][0]["score"] > 0.8
    (region,) = read_regions("out/a.json")
    np.testing.assert_allclose(
        cv2.boundingRect(region.points), cv2.boundingRect(sign[1].view(np.uint8)), atol=7
    )
    assert json.loads((tmp_path / "out/blank.json").read_text())["shapes"] == []


def test_labels_that_someone_made_or_corrected_are_kept(tmp_path, sign, capsys):
    Image.fromarray(sign[0]).save("a.jpg")
    assert predict("a.jpg -o . --words") == predict("a.jpg -o . --words") == 0
    path = tmp_path / "a.json"
    for text in (path.read_text().replace('"text"', '"Exit"'), '{"shapes": []}', "notes"):
        path.write_text(text)
        assert predict("a.jpg -o . --words") == 1
        assert "a.json was made or edited elsewhere" in capsys.readouterr().err
        assert path.read_text() == text


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_erasing_changes_only_the_colours_near_the_letters(sign, channels, depth, suffix):
    rgb, truth = sign
    pixels = np.dstack([rgb, np.full(truth.shape, 255, np.uint8)])[..., :channels].squeeze().astype(depth)
    if channels == 4 and suffix == "png":  # OpenCV's TIFFs do not say what their fourth channel is
        pixels[:, :, 3], pixels[:8, :, 3] = 250, 0
    if depth is np.uint16:
        pixels = pixels * 256 + np.random.default_rng(0).integers(0, 256, pixels.shape, depth)
    cv2.imwrite(f"a.{suffix}", pixels)
    assert predict(f"a.{suffix} -o out --erase") == 0
    erased, far = unchanged("out/a.erased.png"), cv2.dilate(truth.view(np.uint8), np.ones((17, 17))) == 0
    assert erased.dtype == depth
    np.testing.assert_array_equal(erased[far], pixels[far])
    assert erased[8:].min() > 0.8 * np.iinfo(depth).max


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_the_erased_picture_is_upright_and_keeps_its_colour_profile(sign, name):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(sign[0])).save(name, exif=exif, icc_profile=profile)
    assert predict(f"{name} -o out --erase") == 0
    with Image.open("out/a.erased.png") as erased:
        assert erased.info["icc_profile"] == profile
        np.testing.assert_array_equal(np.asarray(ImageOps.exif_transpose(erased))[:, :20], sign[0][:, :20])


def test_a_turned_tiff_of_16_bit_colour_is_erased_upright(sign):
    deep = sign[0].astype(np.uint16) * 256 + 7
    tiff = cv2.imencode(".tif", np.rot90(deep))[1].tobytes()
    # OpenCV writes no orientation, so one takes the place of its planar configuration, which is the default.
    planar, turned = (struct.pack("<HHII", tag, 3, 1, value) for tag, value in ((284, 1), (274, 6)))
    assert planar in tiff
    Path("a.tif").write_bytes(tiff.replace(planar, turned))
    assert predict("a.tif -o out --erase") == 0
    np.testing.assert_array_equal(unchanged("out/a.erased.png")[:, :20], deep[:, :20])


def test_a_12_bit_scan_is_erased_within_its_own_range(sign):
    deep = sign[0][..., 1].astype(np.uint16) * 16 + 5
    cv2.imwrite("a.png", deep)
    assert predict("a.png -o out --erase") == 0
    erased = unchanged("out/a.erased.png")
    np.testing.assert_array_equal(erased[:, :20], deep[:, :20])
    assert 225 * 16 < erased.min() <= erased.max() < 240 * 16


def test_the_layer_the_bilevel_page_and_the_wider_mask(sign, iou):
    rgb, truth = sign
    Image.fromarray(rgb).save("a.pdf", resolution=200, quality=95)
    assert predict("a.pdf -o out --layer --bilevel --with-effects") == 0
    bilevel, layer = Image.open("out/a.bilevel.png"), np.asarray(Image.open("out/a.text.png"))
    assert (bilevel.mode, bilevel.info["dpi"]) == ("1", pytest.approx((200, 200), abs=0.02))
    assert iou(~np.asarray(bilevel), truth) > 0.8
    assert iou(layer[..., 3] > 127, truth) > 0.85
    np.testing.assert_allclose(np.median(layer[truth], axis=0), (30, 40, 90, 255), atol=8)
    changed = abs(rgb.astype(int) - rgb[0, 0]).max(axis=2) > 30
    assert unchanged("out/a.png")[changed].all()


def test_text_on_a_transparent_ground_is_gone_from_every_channel(sign):
    letters = sign[1].view(np.uint8)
    Image.fromarray(np.dstack([letters * 200] * 3 + [letters * 255])).save("a.png")
    assert predict("a.png -o out --erase") == 0
    assert not unchanged("out/a.erased.png").any()


def test_each_page_is_erased_on_its_own(sign):
    pages = Image.fromarray(sign[0]), Image.new("L", (50, 40), 77)
    pages[0].save("book.tif", save_all=True, append_images=pages[1:])
    assert predict("book.tif -o out --erase") == 0
    assert unchanged("out/book.page001.erased.png").min() > 200
    np.testing.assert_array_equal(unchanged("out/book.page002.erased.png"), pages[1])

    Path("out/book.page002.erased.png").unlink()
    assert predict("book.tif -o out --erase --skip-existing") == 0
    np.testing.assert_array_equal(unchanged("out/book.page002.erased.png"), pages[1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (30, 30)])
def test_a_picture_that_is_all_text_can_be_erased(shape):
    assert erase(np.zeros((*shape, 3), np.uint8), np.full(shape, 255, np.uint8)).shape == (*shape, 3)


def test_the_detector_reaches_the_predictor(lettering, dbnet, iou):
    rgb, truth = lettering((200, 400), "Fresh bread", 50, at=(40, 60))
    Image.fromarray(rgb).save("a.png")
    assert main(["predict", "a.png", "-o", "out", "--detector", str(dbnet), "--probability"]) == 0
    assert iou(unchanged("out/a.png"), truth) > 0.85
    expected = Predictor(detector=dbnet)(rgb).probability
    np.testing.assert_allclose(unchanged("out/a.probability.png"), 255 * expected, atol=1)
