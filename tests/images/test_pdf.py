import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eaformer.errors import InputError
from eaformer.images import pdf
from eaformer.images.documents import open_document
from eaformer.images.pictures import count_pages, read_pages, read_picture

pytest.importorskip("pypdfium2")

TEXT = "BT /F 20 Tf 5 10 Td (Exit) Tj ET"


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def stream(entries, data):
    return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def write_pdf(path, contents, size, rgb=None, page="", trailer="", codec="FlateDecode"):
    """A page for each content. /I draws the picture, and /X draws it through a form that halves it."""
    rgb = noise(2, 2) if rgb is None else rgb
    picture = f"/Subtype/Image/Width {rgb.shape[1]}/Height {rgb.shape[0]}/ColorSpace/DeviceRGB"
    resources = "/Resources<</XObject<</I 3 0 R/X 4 0 R>>/Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(contents)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(contents)}/Kids[{kids}]>>".encode(),
        stream(f"{picture}/BitsPerComponent 8/Filter/{codec}", zlib.compress(rgb.tobytes())),
        stream(f"/Subtype/Form/BBox[0 0 2 2]/Matrix[.5 0 0 .5 0 0]{resources}", b"2 0 0 2 0 0 cm /I Do"),
    ]
    for content in contents:
        box = f"/MediaBox[0 0 {size[0]} {size[1]}]"
        own = f"<</Type/Page/Parent 2 0 R{box}{page}{resources}/Contents {len(objects) + 2} 0 R>>"
        objects += [own.encode(), stream("", content.encode())]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, start=1))
    path.write_bytes(b"%PDF-1.4\n" + body + f"trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode())
    return path


def filling(width, height, name="I"):
    return f"q {width} 0 0 {height} 0 0 cm /{name} Do Q "


@pytest.mark.parametrize("seed", range(40))
def test_a_scan_comes_back_pixel_for_pixel_with_its_resolution(tmp_path, seed):
    random = np.random.default_rng(seed)
    rgb, turns = noise(*random.integers(40, 400, 2)), seed % 4
    dpi = [(300, 300), (200, 200), (204, 98), (72, 72), (600, 600)][seed % 5]
    size = round(rgb.shape[1] * 72 / dpi[0], 4), round(rgb.shape[0] * 72 / dpi[1], 4)
    content = filling(*size, name="X" if seed % 3 == 0 else "I")
    with open_document(write_pdf(tmp_path / "a", [content], size, rgb, f"/Rotate {90 * turns}")) as document:
        page = document.read(0)
    np.testing.assert_array_equal(page.rgb, np.rot90(rgb, -turns))
    assert page.dpi == pytest.approx(dpi[::-1] if turns % 2 else dpi, rel=1e-3)


def test_a_scan_with_margins_is_not_resampled(tmp_path):
    rgb = noise(50, 100) // 2
    page = read_picture(write_pdf(tmp_path / "a.pdf", ["72 0 0 36 3.3 2.1 cm /I Do"], (80.5, 41), rgb))
    assert page.shape == (57, 112, 3)
    np.testing.assert_array_equal(page[4:54, 5:105], rgb)


@pytest.mark.parametrize(
    ("content", "dpi"),
    [
        ("", 300),
        (TEXT, 300),
        (filling(10, 5) + TEXT, 300),
        (filling(72, 36) + TEXT, 300),  # a slide
        (filling(72, 36) + "3 Tr " + TEXT, 100),  # OCR's invisible text
        (TEXT + " " + filling(72, 36), 100),  # OCR's text under the scan
        (filling(72, 36) + filling(6, 3), 100),  # a stamp
    ],
)
def test_only_a_scan_sets_the_resolution(tmp_path, content, dpi):
    path = write_pdf(tmp_path / "a.pdf", [content], (72, 36), noise(50, 100))
    assert read_picture(path).shape == (dpi // 2, dpi, 3)


def test_pages_come_in_order_in_any_thread(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [TEXT, "", "1 0 0 rg 0 0 72 36 re f"], (72, 36))
    assert count_pages(path) == 3
    with ThreadPoolExecutor(4) as pool:
        for text, blank, red in pool.map(lambda _: list(read_pages(path)), range(12)):
            assert (text.min(), blank.min(), red[9, 9].tolist()) == (0, 255, [255, 0, 0])


def test_bad_files_are_named_with_the_cause(tmp_path):
    key = "0" * 64
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"
    cut = tmp_path / "cut.pdf"
    cut.write_bytes(write_pdf(cut, [TEXT], (72, 36)).read_bytes()[:100])
    causes = {
        cut: "damaged",
        write_pdf(tmp_path / "locked.pdf", [TEXT], (72, 36), trailer=lock): "encrypted",
        write_pdf(tmp_path / "vast.pdf", [TEXT], (14400, 14400)): "250 megapixels",
        write_pdf(tmp_path / "junk.pdf", [filling(72, 36)], (72, 36), codec="DCTDecode"): "corrupt",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=f"{path.name}: .*{cause}"):
            read_picture(path)


def test_without_its_package_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install pypdfium2"):
        read_picture(write_pdf(tmp_path / "a.pdf", [TEXT], (72, 36)))
