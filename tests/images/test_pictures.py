import io
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps, TiffImagePlugin, features

from eaformer.errors import InputError
from eaformer.images import decoding
from eaformer.images.documents import open_document
from eaformer.images.pictures import (
    count_pages,
    encode_png,
    read_pages,
    read_picture,
    read_picture_and_orientation,
    to_rgb,
)

RGB = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8).repeat(8, 0).repeat(8, 1)
GREY = RGB[..., 0].copy()
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF"]


def encoded(image, file_format, **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def file_with(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures") / "фото 写真.JPG"

    def write(data):
        path.write_bytes(data)
        return path

    return write


@pytest.mark.parametrize(
    ("file_format", "mode", "tolerance"),
    [
        *[(name, "RGB", 0) for name in FORMATS[1:]],
        ("JPEG", "RGB", 3),
        ("JPEG", "CMYK", 3),
        ("TIFF", "CMYK", 0),
        ("PNG", "RGBA", 0),
        ("PNG", "P", 0),
        ("JPEG2000", "RGB", 0),
        ("PPM", "RGB", 0),
    ],
)
def test_every_format_gives_the_plain_pixels_whatever_its_suffix(file_with, file_format, mode, tolerance):
    image = Image.fromarray(RGB).convert(mode, palette=Image.Palette.ADAPTIVE)
    options = dict(JPEG=dict(quality=100, subsampling=0), WEBP=dict(lossless=True)).get(file_format, {})
    picture = read_picture(file_with(encoded(image, file_format, **options)))
    assert picture.dtype == np.uint8
    assert abs(picture.astype(int) - RGB).max() <= tolerance


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("pixels", [GREY, RGB])
def test_16_bits_are_scaled(file_with, suffix, pixels):
    data = cv2.imencode(suffix, np.atleast_3d(pixels)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    assert (read_picture(file_with(data)) == np.atleast_3d(pixels)).all()


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("pixels", [GREY, RGB])
def test_fewer_bits_in_a_16_bit_file_give_the_8_bit_picture(file_with, bits, suffix, pixels):
    deep = np.rint(np.atleast_3d(pixels) / 255 * (2**bits - 1)).astype(np.uint16)
    path = file_with(cv2.imencode(suffix, deep[..., ::-1])[1].tobytes())
    for picture in (read_picture(path), to_rgb(deep), to_rgb(Image.open(path))):
        assert (picture == np.atleast_3d(pixels)).all()


@pytest.mark.parametrize(("white", "highlight"), [(1, 1.2), (1, 3), (1, 900), (255, 300), (4095, 4095)])
def test_a_few_floats_above_white_do_not_darken_the_rest(file_with, white, highlight):
    values = (GREY / 255 * white).astype(np.float32)
    values[0, 0] = highlight
    picture = read_picture(file_with(encoded(Image.fromarray(values), "TIFF")))
    assert np.array_equal(picture[1:, :, 0], GREY[1:])
    assert picture[0, 0, 0] == 255


@pytest.mark.parametrize("ground", [0, 10])
def test_a_little_bright_text_in_dark_floats_is_not_taken_for_highlights(ground):
    values = np.full((100, 100), ground, np.float32)
    values[0, :5] = 200
    assert np.array_equal(to_rgb(Image.fromarray(values))[..., 0], values)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    "options", [{}, dict(subsampling=0), dict(subsampling=1), dict(progressive=True), dict(keep_rgb=True)]
)
def test_a_jpeg_has_pillows_pixels_and_is_refused_wherever_it_is_cut(file_with, mode, options):
    data = encoded(Image.fromarray(np.tile(RGB, (3, 3, 1))[:91, :133]).convert(mode), "JPEG", **options)
    assert np.array_equal(read_picture(file_with(data)), Image.open(io.BytesIO(data)).convert("RGB"))
    for length in range(10, len(data) - 10, 97):
        with pytest.raises(InputError, match="truncated"):
            read_picture(file_with(data[:length]))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "dpi", "expected"),
    [(1, (200, 100), (200, 100)), (6, (200, 100), (100, 200)), (6, None, None)],
)
def test_the_resolution_turns_with_the_picture_and_is_never_made_up(
    file_with, file_format, orientation, dpi, expected
):
    exif = Image.Exif()
    exif[274] = orientation
    data = encoded(Image.fromarray(RGB), file_format, exif=exif, **(dict(dpi=dpi) if dpi else {}))
    with open_document(file_with(data)) as document:
        assert document.read(0).dpi == pytest.approx(expected, abs=0.02)


def test_avif_is_read_or_the_message_says_what_to_install(file_with):
    if "avif" in features.get_supported_modules():
        data = encoded(Image.fromarray(RGB), "AVIF", quality=100, subsampling="4:4:4")
        assert abs(read_picture(file_with(data)).astype(int) - RGB).max() <= 3
    else:
        with pytest.raises(InputError, match="pip install"):
            read_picture(file_with(b"\0\0\0\x18ftypavif" + bytes(40)))


def test_every_picture_of_a_heic_is_read_and_no_opener_is_registered(tmp_path):
    heif = pytest.importorskip("pillow_heif").from_pillow(Image.fromarray(RGB))
    heif.add_from_pillow(Image.fromarray(~RGB[:16]))
    heif.save(tmp_path / "a.heic", quality=-1, chroma=444, primary_index=1)
    for page, expected in zip(read_pages(tmp_path / "a.heic"), [RGB, ~RGB[:16]], strict=True):
        assert abs(page.astype(int) - expected).max() <= 3
    code = "import eaformer, PIL.Image; list(eaformer.read_pages('%s')); print('HEIF' in PIL.Image.OPEN)"
    assert subprocess.check_output([sys.executable, "-c", code % (tmp_path / "a.heic")]).strip() == b"False"


def test_a_picture_of_many_strips_is_whole(file_with):
    pixels = np.tile(RGB, (40, 25, 1))
    assert np.array_equal(read_picture(file_with(encoded(Image.fromarray(pixels), "BMP"))), pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
def test_exif_rotation_is_applied_once(file_with, orientation, file_format):
    image = Image.fromarray(RGB)
    image.getexif()[274] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    path = file_with(encoded(image, file_format, exif=image.getexif()))
    picture, found = read_picture_and_orientation(path)
    assert np.array_equal(picture, expected)
    assert found == orientation
    with path.open("rb") as file:
        assert np.array_equal(to_rgb(Image.open(file)), expected)


def test_damaged_exif_does_not_cost_the_picture(file_with):
    data = encoded(Image.fromarray(RGB), "PNG", exif=b"Exif\0\0not a directory")
    assert np.array_equal(read_picture(file_with(data)), RGB)


def test_heic_is_read_as_displayed(file_with):
    pytest.importorskip("pillow_heif").register_heif_opener()
    image = Image.fromarray(RGB)
    image.getexif()[274] = 6
    data = encoded(image, "HEIF", quality=-1, chroma=444, exif=image.getexif().tobytes())
    picture, orientation = read_picture_and_orientation(file_with(data))
    assert abs(picture.astype(int) - np.rot90(RGB, -1)).max() <= 3
    assert orientation == 6


def test_heic_without_its_package_says_what_to_install(file_with, monkeypatch):
    monkeypatch.setattr(decoding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install pillow-heif"):
        read_picture(file_with(b"\0\0\0\x18ftypheic" + bytes(40)))


@pytest.mark.parametrize("inks", [(0, 0), (255, 255), (120, 120), (0, 255)])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_letters_on_a_transparent_ground_stay_visible(file_with, inks, mode):
    pixels = np.full((20, 20, 4), (inks[0],) * 3 + (0,), np.uint8)  # the hidden ground is ink-coloured too
    pixels[2:5], pixels[10:13] = (inks[0],) * 3 + (255,), (inks[1],) * 3 + (255,)
    picture = read_picture(file_with(encoded(Image.fromarray(pixels).convert(mode), "PNG"))).astype(int)
    assert abs(picture[[3, 11], 0] - picture[19, 0]).min() > 100


def test_pages_of_a_tiff_leave_out_its_thumbnails(tmp_path):
    path = tmp_path / "scan.tif"
    frames = [(RGB[:8, :8], {254: 1}), (RGB, {274: 6}), (RGB[:4, :4], {254: 1}), (GREY, {254: 2})]
    with TiffImagePlugin.AppendingTiffWriter(str(path), new=True) as file:
        for pixels, tags in frames:
            Image.fromarray(pixels).save(file, "TIFF", tiffinfo=tags)
            file.newFrame()
    first, second = read_pages(path)
    assert count_pages(path) == 2
    assert np.array_equal(first, np.rot90(RGB, -1))
    assert np.array_equal(read_picture(path), first)
    assert np.array_equal(second, np.dstack([GREY] * 3))


def test_an_animation_has_one_page(file_with):
    data = encoded(Image.fromarray(RGB), "GIF", save_all=True, append_images=[Image.fromarray(~RGB)])
    path = file_with(data)
    assert count_pages(path) == 1
    assert np.array_equal(list(read_pages(path)), [RGB])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("file_format", FORMATS)
def test_a_truncated_file_is_named(file_with, file_format):
    data = encoded(Image.fromarray(np.tile(RGB, (4, 4, 1))), file_format)
    with pytest.raises(InputError, match=r"写真\.JPG.*(truncated|corrupt)"):
        read_picture(file_with(data[: len(data) * 2 // 3]))


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"<html>404</html>", "not a JPEG")])
def test_what_is_no_picture_is_named_with_the_cause(file_with, data, cause):
    with pytest.raises(InputError, match=rf"写真\.JPG.*{cause}"):
        read_picture(file_with(data))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.png: No such file"):
        read_picture(tmp_path / "gone.png")


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(FORMATS), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_file_gives_a_picture_or_a_clear_error(file_with, file_format, position, byte):
    data = bytearray(encoded(Image.fromarray(RGB), file_format))
    data[position % len(data)] = byte
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "MAX_PIXELS", 10**6)  # a damaged size must not slow the test
        try:
            assert all(page.shape[2] == 3 for page in read_pages(file_with(data)))
        except InputError as error:
            assert "写真" in str(error)


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0), b"IDAT"]
    parts = [
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


@pytest.mark.filterwarnings("error")
def test_the_size_limit_is_ours_and_is_taken_from_the_header(file_with):
    assert count_pages(file_with(png_header(20_000, 12_500))) == 1
    with pytest.raises(InputError, match=r"20000×12501 .* 250 megapixels"):
        read_picture(file_with(png_header(20_000, 12_501)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("file_format", FORMATS)
def test_pillows_limit_binds_other_threads_all_the_while_and_never_us(file_with, monkeypatch, file_format):
    path = file_with(encoded(Image.fromarray(RGB), file_format))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_picture(path).shape == RGB.shape
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()  # the thread is older than our read, and inherits nothing from it
        with decoding.decoding(path):
            assert Image.MAX_IMAGE_PIXELS == 10
            assert isinstance(pool.submit(Image.open, path).exception(), Image.DecompressionBombError)
    with pytest.raises(Image.DecompressionBombError):
        Image.open(path)


@pytest.mark.parametrize(
    ("given_pixels", "expected"),
    [
        (RGB[:, ::-1], RGB[:, ::-1]),
        (GREY, GREY),
        (GREY[..., None], GREY),
        (GREY > 127, (GREY > 127) * 255),
        (RGB.astype(np.uint16) * 257, RGB),
        (RGB / 255, RGB),
        (np.dstack([RGB, np.full_like(GREY, 255)]), RGB),
        (Image.fromarray(GREY), GREY),
        (Image.fromarray((GREY / 255).astype(np.float32)), GREY),
    ],
)
def test_pictures_in_memory(given_pixels, expected):
    picture = to_rgb(given_pixels)
    assert (picture.shape, picture.dtype) == (RGB.shape, np.uint8)
    assert (picture == np.atleast_3d(expected)).all()


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (RGB.astype(float), "between 0 and 1"),
        (np.full((2, 2), np.nan), "between 0 and 1"),
        (RGB.astype(np.int64), "int64"),
        (RGB.transpose(2, 0, 1), r"\(3, 32, 48\)"),
        (RGB[:0], "no pixels"),
        ([[0]], "list"),
    ],
)
def test_unusable_arrays_are_refused(value, message):
    with pytest.raises(InputError, match=message):
        to_rgb(value)


@pytest.mark.parametrize("pixels", [GREY, RGB, np.dstack([RGB, GREY])])
def test_pillow_reads_an_encoded_png_back(pixels):
    assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)
