"""A contact sheet of a set's worst pictures."""

import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from eaformer.scoring.error_pictures import LEGEND, draw_errors
from eaformer.scoring.folders import Comparison

TILES, COLUMNS = 12, 4
TILE_SIDE, CAPTION_HEIGHT = 480, 16  # pixels


class ErrorSheet:
    """Keeps only the worst pictures so far, so that memory does not grow with the set."""

    def __init__(self) -> None:
        self._worst: list[tuple[float, str, Comparison]] = []

    def offer(self, score: float, name: str, comparison: Comparison) -> None:
        self._worst = sorted([*self._worst, (score, name, comparison)], key=lambda item: item[0])[:TILES]

    def save(self, path: Path) -> None:
        row_height = TILE_SIDE + CAPTION_HEIGHT
        rows = math.ceil(len(self._worst) / COLUMNS)
        sheet = Image.new("RGB", (COLUMNS * TILE_SIDE, CAPTION_HEIGHT + rows * row_height))
        pen = ImageDraw.Draw(sheet)
        pen.text((2, 2), LEGEND)
        for index, (score, name, comparison) in enumerate(self._worst):
            left, top = index % COLUMNS * TILE_SIDE, CAPTION_HEIGHT + index // COLUMNS * row_height
            pen.text((left + 2, top + 2), f"{score:.2f}  {name}")
            tile = ImageOps.contain(Image.fromarray(draw_errors(comparison)), (TILE_SIDE - 2, TILE_SIDE - 2))
            sheet.paste(tile, (left, top + CAPTION_HEIGHT))
        path.parent.mkdir(parents=True, exist_ok=True)
        sheet.save(path)
