import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.textpath import TextPath
from PIL import Image

from eaformer.errors import InputError

pdfium = pytest.importorskip("pypdfium2")


def write_slides(path, colour="black", decorate=lambda figure: None):
    with PdfPages(path) as pdf:
        for word in ("Harbour", "Station"):
            figure = Figure((4, 3))
            figure.text(0.1, 0.6, word, size=40, color=colour)
            decorate(figure)
            pdf.savefig(figure)
    return path


def draw_slide(tool, path):
    with pdfium.PdfDocument(path) as document:
        return tool("drawing.pdf_pages").draw_pdf_page(document[0], 1)


def test_pale_text_on_a_box_gets_the_mask_of_black_text_on_paper(tool, tmp_path, iou):
    def decorate(figure):
        figure.add_artist(Rectangle((0, 0.5), 0.4, 0.4, color="navy"))
        figure.figimage(np.zeros((30, 30, 3)))

    plain = draw_slide(tool, write_slides(tmp_path / "plain.pdf"))
    drawings = draw_slide(tool, write_slides(tmp_path / "pale.pdf", "pink", decorate))
    assert iou(tool("drawing.masks").exact_mask(drawings), plain.picture[..., 0] < 128) > 0.97
    assert np.unique(drawings.clean[40:100, 5:110].reshape(-1, 3), axis=0).tolist() == [[0, 0, 128]]
    assert drawings.picture[150:].min() == 255  # the raster image is hidden


def test_invisible_text_gives_no_mask(tool, tmp_path):
    assert (
        tool("drawing.masks").exact_mask(draw_slide(tool, write_slides(tmp_path / "a.pdf", "white"))) is None
    )


def test_a_page_with_letters_as_outlines_is_skipped(tool, tmp_path):
    def decorate(figure):
        for index, letter in enumerate("Sage"):
            figure.add_artist(PathPatch(TextPath((index / 5, 0.1), letter, size=0.2)))

    assert draw_slide(tool, write_slides(tmp_path / "a.pdf", decorate=decorate)) is None


def test_the_command_writes_a_set_and_says_when_files_run_out(tool, tmp_path, monkeypatch, iou):
    (tmp_path / "talks").mkdir()
    write_slides(tmp_path / "talks/a.pdf")
    (tmp_path / "talks/damaged.pdf").write_text("no PDF")
    out = tmp_path / "set"
    monkeypatch.setattr(
        sys, "argv", ["draw_twice.py", str(tmp_path / "talks"), "-o", str(out), "--slides", "3"]
    )
    with pytest.raises(InputError, match="only 2 of the 3"):
        tool("draw_twice").main()
    picture, mask, clean = (
        np.asarray(Image.open(out / part / "slides_001_talks.png").convert("L"))
        for part in ("images", "masks", "clean")
    )
    assert iou(mask, picture < 128) > 0.99
    assert clean.min() == 255


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_web_page_keeps_its_underline_and_loses_its_picture(tool, iou):
    page = '<body style="font: 40px sans-serif"><p style="{}">Harbour</p>{}'
    pages = (
        page.format("", ""),
        page.format("color: red; opacity: .4; text-decoration: underline", '<img src="a.png">'),
    )
    with tempfile.TemporaryDirectory() as name, tool("drawing.chromium").open_tab() as tab:
        folder, drawn = Path(name), []
        folder.chmod(0o755)  # under root, Chromium is another user, who cannot enter pytest's folders
        Image.new("RGB", (100, 40)).save(folder / "a.png")
        for index, html in enumerate(pages):
            (folder / f"{index}.html").write_text(html)
            drawn.append(
                tool("drawing.web_pages").draw_web_page(tab, folder / f"{index}.html", (450, 300), 1.5, 0)
            )
    plain, styled = drawn
    assert plain.picture.shape == (300, 450, 3)
    assert iou(tool("drawing.masks").exact_mask(styled), plain.picture[..., 0] < 128) > 0.97
    assert plain.clean.min() == 255
    assert 0 < (styled.clean[..., 1] < 128).any(axis=1).sum() < 10  # rows of the underline
    assert styled.picture[..., 0].min() > 200  # nothing black
