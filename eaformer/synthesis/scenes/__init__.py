"""The kinds of scene. Most are a crop of something larger, so their text may run over the border."""

from collections.abc import Callable
from typing import NamedTuple

from ..canvas import Canvas
from ..composer import Composer
from . import comics, diagrams, documents, grounds, overlays, posters, screens, signs


class Kind(NamedTuple):
    build: Callable[[Composer], Canvas]
    share: float  # percent of all scenes
    digital: float = 0.08  # the chance that it is drawn by a computer, and not photographed


KINDS = {
    "sign": Kind(signs.sign, 19.5),
    "night_sign": Kind(signs.night_sign, 3.5),
    "street": Kind(signs.street, 10),
    "labels": Kind(signs.labels, 4),
    "notice": Kind(signs.notice, 6),
    "seal": Kind(signs.seal, 3, digital=0.25),
    "relief": Kind(signs.relief, 2.5, digital=0),
    "display": Kind(signs.display, 2.5),
    "page": Kind(documents.page, 4.5, digital=0.3),
    "manuscript": Kind(documents.manuscript, 3.5, digital=0.2),
    "initial": Kind(documents.initial, 3, digital=0.55),
    "cropped": Kind(documents.cropped, 4, digital=0.55),
    "web_page": Kind(screens.web_page, 5, digital=0.9),
    "slide": Kind(screens.slide, 2.5, digital=0.85),
    "diagram": Kind(diagrams.diagram, 3, digital=0.6),
    "comic": Kind(comics.comic, 4.5, digital=0.6),
    "caption": Kind(overlays.caption, 4, digital=0.75),
    "poster": Kind(posters.poster, 6.5, digital=0.7),
    "watermark": Kind(overlays.watermark, 2, digital=0.9),
    "no_text": Kind(grounds.no_text, 6.5),
}
