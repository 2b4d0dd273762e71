"""Drawing a page of a PDF."""

import ctypes
import re
from collections.abc import Sequence

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from .masks import Drawings

DEEPEST_FORM = 32  # forms nest, and pypdfium2 must be told how far to follow them
# Figures and logos often hold letters as outlines, which no label would cover. Boxes and discs are simpler.
FEWEST_LETTER_SEGMENTS = 22
MOST_LETTER_LIKE_PATHS = 2
ICON_FONT = re.compile(rb"awesome|dingbat|wingding|marvosym|msam", re.IGNORECASE)  # MSAM: beamer's bullets


def draw_pdf_page(page: pdfium.PdfPage, scale: float) -> Drawings | None:
    """``scale`` is in pixels a point. None if the page seems to hold text as outlines. Alters the page."""
    objects = list(page.get_objects(max_depth=DEEPEST_FORM))
    outlines = [item for item in objects if _may_be_a_letter(item)]
    if len(outlines) > MOST_LETTER_LIKE_PATHS:
        return None
    _hide([*outlines, *(item for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE)])
    texts = [item for item in objects if _is_text(item)]
    picture = _render(page, scale)
    black, white = (_render_with_text_in(grey, texts, page, scale) for grey in (0, 255))
    _hide(texts)
    return Drawings(picture, _render(page, scale), black, white)


def _is_text(item: pdfium.PdfObject) -> bool:
    if item.type != raw.FPDF_PAGEOBJ_TEXT:
        return False
    font_name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(item), font_name, len(font_name))
    return not ICON_FONT.search(font_name.value)


def _may_be_a_letter(item: pdfium.PdfObject) -> bool:
    return item.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(item) >= FEWEST_LETTER_SEGMENTS


def _hide(objects: Sequence[pdfium.PdfObject]) -> None:
    for item in objects:
        raw.FPDFPageObj_SetIsActive(item, False)


def _render_with_text_in(
    grey: int, texts: Sequence[pdfium.PdfObject], page: pdfium.PdfPage, scale: float
) -> np.ndarray:
    for text in texts:
        raw.FPDFPageObj_SetFillColor(text, grey, grey, grey, 255)
        raw.FPDFPageObj_SetStrokeColor(text, grey, grey, grey, 255)
    return _render(page, scale)


def _render(page: pdfium.PdfPage, scale: float) -> np.ndarray:
    return np.asarray(page.render(scale, draw_annots=False).to_pil().convert("RGB"))
