"""The pages of a PDF as pictures: a scan at its own resolution, and any other page at 300 dpi."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..files import PathLike
from .decoding import check_size, decoding
from .documents import page_name
from .pages import Original, Page
from .resolution import Dpi

DEFAULT_DPI = 300
_POINTS_PER_INCH = 72
_LEAST_SCAN_COVER = 0.5  # of the page, by all its pictures: a scan may have margins, or come in strips
_LEAST_LAYER_COVER = 0.05  # a smaller picture is a stamp or a logo, and does not set the resolution
_WHITE = 255
_INSET = 0.05  # pixels: more than rounding errors, and too little to see
_FINE_GRID = 10**8  # PDFium converts points to whole numbers only

_pdfium_lock = RLock()  # PDFium is not thread-safe, even for different files


class _Placed(NamedTuple):
    """A picture on a page."""

    picture: Any
    matrix: Any  # from the unit square to the page
    cover: float  # the share of the page's area
    dpi: Dpi


@contextmanager
def open_pdf(path: PathLike) -> Iterator["_Pdf"]:
    if find_spec("pypdfium2") is None:
        raise InputError(f"{path}: reading PDF needs another package: run `pip install pypdfium2`.")
    with _pdfium_lock, decoding(path):
        import pypdfium2 as pdfium

        try:
            document = pdfium.PdfDocument(Path(path))
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("the PDF is encrypted. Save a copy without the password.") from error
            raise InputError("the PDF is damaged or truncated, or has no pages.") from error
        pdf = _Pdf(path, document)
    try:
        yield pdf
    finally:
        with _pdfium_lock:
            document.close()


class _Pdf:
    def __init__(self, path: PathLike, document: Any) -> None:
        self._path, self._document = path, document
        self.page_count = len(document)

    @contextmanager
    def _page(self, index: int) -> Iterator[Any]:
        name = page_name(self._path, index, self.page_count)
        with _pdfium_lock, decoding(name), closing(self._document[index]) as page:
            yield page

    def pixel_count(self, index: int) -> int:
        with self._page(index) as page:
            return math.prod(_size(page, _find_scan(page)))

    def read(self, index: int, with_original: bool = False) -> Page:
        with self._page(index) as page:
            scan = _find_scan(page)
            rgb = _render(page, scan)
            if scan and rgb.min() == _WHITE:  # PDFium leaves out in silence a picture that it cannot decode
                scan.picture.get_bitmap().close()
        return Page(rgb, _dpi(scan), original=Original(rgb, None) if with_original else None)


def _dpi(scan: _Placed | None) -> Dpi:
    return scan.dpi if scan else (DEFAULT_DPI, DEFAULT_DPI)


def _size(page: Any, scan: _Placed | None) -> tuple[int, int]:
    width, height = (
        max(round(points * dots / _POINTS_PER_INCH), 1)
        for points, dots in zip(page.get_size(), _dpi(scan), strict=True)
    )
    check_size(width, height)
    return width, height


def _render(page: Any, scan: _Placed | None) -> np.ndarray:
    from pypdfium2 import PdfBitmap, raw

    width, height = _size(page, scan)
    scale, shift = np.divide(_dpi(scan), _POINTS_PER_INCH), np.zeros(2)
    if scan:
        # PDFium stretches a picture over every pixel that it touches, which blurs it. So the scan is put
        # just inside as many whole pixels as it has.
        start, end = _displayed_bounds(page, scan)
        first = np.rint(start * scale)
        scale -= 2 * _INSET / np.maximum(end - start, 1 / scale)
        shift = first + _INSET - start * scale
    matrix, clip = raw.FS_MATRIX(scale[0], 0, 0, scale[1], *shift), raw.FS_RECTF(0, 0, width, height)
    with closing(PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)) as bitmap:
        rgb = bitmap.to_numpy()  # the buffer is Python's, and outlives the bitmap
        rgb[:] = _WHITE
        flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, flags)
    return rgb


def _displayed_bounds(page: Any, placed: _Placed) -> tuple[np.ndarray, np.ndarray]:
    """The top left and bottom right corners, in points from the top left of the page as displayed."""
    from pypdfium2 import PdfPosConv

    grid = PdfPosConv(page, (0, 0, _FINE_GRID, _FINE_GRID, 0))
    corners = [grid.to_bitmap(*placed.matrix.on_point(x, y)) for x in (0, 1) for y in (0, 1)]
    points = np.multiply(corners, page.get_size()) / _FINE_GRID
    return points.min(axis=0), points.max(axis=0)


def _find_scan(page: Any) -> _Placed | None:
    """The sharpest layer of a scanned page, or ``None`` for any other page."""
    from pypdfium2 import PdfMatrix, raw

    pictures, is_drawn_on = [], False
    for item, matrix in _objects(page, None, PdfMatrix()):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            if placed := _place(item, matrix, page):
                pictures.append(placed)
                is_drawn_on &= placed.cover < _LEAST_SCAN_COVER  # OCR may hide its text under the scan
        elif raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            is_drawn_on = True
    if sum(placed.cover for placed in pictures) < _LEAST_SCAN_COVER:
        return None
    layers = [placed for placed in pictures if placed.cover >= _LEAST_LAYER_COVER] or pictures
    scan = max(layers, key=lambda placed: math.prod(placed.dpi))
    is_backdrop = is_drawn_on and round(min(scan.dpi)) < DEFAULT_DPI  # such as a slide's, under sharp text
    return None if is_backdrop else scan


def _objects(page: Any, form: Any, to_page: Any) -> Iterator[tuple[Any, Any]]:
    """What is drawn, from the bottom up, each with the matrix from its own space to the page's."""
    from pypdfium2 import raw

    for item in page.get_objects(max_depth=1, form=form):
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            yield from _objects(page, item, item.get_matrix().multiply(to_page))
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            yield item, item.get_matrix().multiply(to_page)
        else:
            yield item, None


def _place(picture: Any, matrix: Any, page: Any) -> _Placed | None:
    a, b, c, d, _, _ = matrix.get()
    columns, rows = picture.get_px_size()
    area = abs(a * d - b * c)
    if not (area and columns and rows):
        return None
    check_size(columns, rows)
    dpi = _POINTS_PER_INCH * columns / math.hypot(a, b), _POINTS_PER_INCH * rows / math.hypot(c, d)
    is_sideways = (abs(b) > abs(a)) != (page.get_rotation() in (90, 270))
    cover = area / math.prod(page.get_size())
    return _Placed(picture, matrix, cover, (dpi[1], dpi[0]) if is_sideways else dpi)
