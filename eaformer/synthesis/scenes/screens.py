"""Web pages, applications and slides: level text among icons, rules and buttons, which are not text."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..canvas import Canvas
from ..colours import BLACK, WHITE, Colour, any_colour, contrasting, mix
from ..composer import Composer
from ..lettering import Look
from ..ornaments import plate
from ..textures import colourise, smooth_field, solid
from ..typesetting import Block, Typeface, set_line, set_paragraph

_LINK_BLUE = (20, 70, 210)


def web_page(c: Composer) -> Canvas:
    rng = c.rng
    ground = mix(
        rng.choice((BLACK, WHITE, WHITE, WHITE)), any_colour(rng), rng.choice((0, rng.uniform(0, 0.25)))
    )
    rows = {
        "heading": 2,
        "paragraph": 4,
        "link": 2,
        "bullets": 2,
        "bar": 2,
        "buttons": 2,
        "table": 1.5,
        "photo": 1,
    }
    em = rng.uniform(10, 18) * rng.choice((1, 1, 1, 1.5, 2))  # dense screens have more pixels to a letter
    return _lay_out(c, solid(c.shape, ground), ground, em, rows)


def slide(c: Composer) -> Canvas:
    rng = c.rng
    ground = rng.choice((WHITE, any_colour(rng)))
    image = colourise(
        smooth_field(rng, c.shape, 2, 2), ground, mix(ground, any_colour(rng), rng.choice((0, 0.25)))
    )
    rows = {"heading": 3, "bullets": 4, "chart": 1.5, "photo": 1, "buttons": 1, "table": 0.7}
    return _lay_out(c, image, ground, rng.log_uniform(16, 44), rows)


def _lay_out(c: Composer, image: np.ndarray, ground: Colour, em: float, rows: dict[str, float]) -> Canvas:
    rng = c.rng
    ink = mix(contrasting(rng, [ground], 255), ground, rng.choice((0, 0.1, rng.uniform(0, 0.45))))
    accent = contrasting(rng, [ground], 70) if rng.happens(0.6) else _LINK_BLUE
    left, top = int(c.shape[1] * rng.uniform(-0.15, 0.2)), int(em * rng.uniform(-1, 2))
    face = c.flat_typeface(em, "ordinary" if rng.happens(0.9) else None)
    layout = _Layout(c, Canvas(image), face, ground, ink, accent, left, top)
    while layout.y < c.shape[0]:
        getattr(layout, rng.weighted(rows))()
        layout.y += int(em * rng.log_uniform(0.4, 2.5))
    return layout.canvas


@dataclass
class _Layout:
    """Each public method draws one row at ``y``, and moves ``y`` below it."""

    c: Composer
    canvas: Canvas
    face: Typeface
    ground: Colour
    ink: Colour
    accent: Colour
    left: int
    y: int

    def heading(self) -> None:
        face = self.c.flat_typeface(self.face.em * self.c.rng.uniform(1.2, 2.6), script=self.face.script)
        block = set_line(self.c.rng, face, self._width * self.c.rng.uniform(0.4, 1.1))
        self.c.put(
            self.canvas, block, face.em, self.left, self.y, Look(self.c.rng.choice((self.ink, self.accent)))
        )
        self.y += block.ink.shape[0] + 3
        if self.c.rng.happens(0.3):
            self._box(self.left, self.y, self._width, self.c.rng.randint(1, 3), self._pale(0.5))

    def paragraph(self) -> None:
        rng, width = self.c.rng, self._width * self.c.rng.uniform(0.6, 1.2)
        block = set_paragraph(rng, self.face, width, self._em * rng.uniform(3, 9), rng.uniform(1.15, 1.7))
        self._write(block, self.left, self.y, self.ink)
        self.y += block.ink.shape[0]

    def link(self) -> None:
        block = self._line(self.c.rng.uniform(4, 20))
        if block.words:  # the underline runs just below the baseline, through any descenders
            top = int(min(word.bottom for word in block.words)) + self.c.rng.randint(1, 2)
            thickness = max(1, self._em // 14)
            block.ink = cv2.copyMakeBorder(block.ink, 0, thickness + 2, 0, 0, cv2.BORDER_CONSTANT)
            block.ornaments = np.zeros_like(block.ink)
            block.ornaments[top : top + thickness, 1:-1] = 255
        self._write(block, self.left, self.y, self.accent)
        self.y += block.ink.shape[0]

    def bullets(self) -> None:
        rng, em = self.c.rng, self._em
        kind, colour = rng.choice(("disc", "square", "icon", "icon")), rng.choice((self.ink, self.accent))
        for _ in range(rng.randint(2, 4)):
            if kind == "icon":
                self._icon(self.left, self.y, colour)
            else:
                side = em // 3 + 1
                self._box(self.left + side, self.y + side, side, side, colour, side // 2 * (kind == "disc"))
            self._write(self._line(rng.uniform(4, 16)), self.left + em * 3 // 2, self.y, self.ink)
            self.y += em * 8 // 5

    def bar(self) -> None:
        rng, em, x = self.c.rng, self._em, self.left
        colour = rng.choice((self.accent, self._pale(0.1), any_colour(rng)))
        ink = contrasting(rng, [colour], 255)
        self._box(0, self.y, self.c.shape[1], em * 5 // 2, colour)
        while x < self.c.shape[1]:
            if rng.happens(0.45):
                self._icon(x, self.y + em * 3 // 4, ink)
                x += em * 8 // 5
            else:
                block = self._line(rng.uniform(2, 6))
                self._write(block, x, self.y + em * 3 // 4, ink)
                x += block.ink.shape[1] + em
        self.y += em * 5 // 2

    def buttons(self) -> None:
        rng, em, x = self.c.rng, self._em, self.left
        radius = rng.choice((0, em // 3, em))
        for _ in range(rng.randint(1, 3)):
            block, colour = (
                self._line(rng.uniform(2, 8)),
                rng.choice((self.accent, self.ground, self._pale(0.1))),
            )
            height, width = block.ink.shape
            self._box(x, self.y, width + 2 * em, 2 * em + 2, self._pale(rng.uniform(0.2, 1)), radius)
            self._box(x + 1, self.y + 1, width + 2 * em - 2, 2 * em, colour, radius)
            self._write(block, x + em, self.y + em + 1 - height // 2, contrasting(rng, [colour], 255))
            x += width + 3 * em
        self.y += 2 * em + 2

    def table(self) -> None:
        rng, em = self.c.rng, self._em
        cell, pitch = em * rng.randint(5, 9), int(em * rng.uniform(1.6, 2.3))
        rule, boxed = self._pale(rng.uniform(0.15, 1)), rng.happens(0.6)
        for _ in range(rng.randint(2, 4)):
            self._box(self.left, self.y, self._width, 1, rule)
            for x in range(self.left, self.c.shape[1], cell):
                if boxed:
                    self._box(x, self.y, 1, pitch, rule)
                face = replace(self.face, case=rng.choice(("number", "title")))
                block = set_line(rng, face, (cell - 2 * em) * rng.uniform(0.3, 1))
                if block.ink.shape[1] < cell - em // 3 and block.ink.shape[0] < pitch:
                    self._write(block, x + em // 3, self.y + (pitch + 1 - block.ink.shape[0]) // 2, self.ink)
            self.y += pitch
        self._box(self.left, self.y, self._width, 1, rule)

    def photo(self) -> None:
        height, width = (int(side * self.c.rng.uniform(0.2, 0.6)) for side in self.c.shape)
        self._box(self.left, self.y, width, height, None)
        self._write(self._line(10), self.left + width + self._em, self.y, self.ink)
        self.y += max(height, 2 * self._em)

    def chart(self) -> None:
        rng = self.c.rng
        height, width = self._em * rng.randint(2, 5), int(self._em * rng.uniform(0.3, 1.5))
        for x in range(self.left, self.c.shape[1], int(width * rng.uniform(1.3, 2.5))):
            bar = rng.randint(2, height)
            self._box(x, self.y + height - bar, width, bar, self.accent)
        self.y += height
        self._box(self.left, self.y, self._width, 2, self.ink)

    @property
    def _em(self) -> int:
        return round(self.face.em)

    @property
    def _width(self) -> int:
        return self.c.shape[1] - self.left

    def _pale(self, share_of_ink: float) -> Colour:
        return mix(self.ground, self.ink, share_of_ink)

    def _line(self, ems: float) -> Block:
        return set_line(self.c.rng, self.face, ems * self._em)

    def _write(self, block: Block, x: int, y: int, colour: Colour) -> None:
        self.c.put(self.canvas, block, self._em, x, y, Look(colour))

    def _icon(self, x: int, y: int, colour: Colour) -> None:
        mark = self.c.pictograms.mark(self.c.rng, self._em * self.c.rng.uniform(0.9, 1.2))
        self._write(Block(np.zeros_like(mark), [], ornaments=mark), x, y, colour)

    def _box(self, x: int, y: int, width: int, height: int, colour: Colour | None, radius: int = 0) -> None:
        """A filled rectangle, or a photo if there is no colour."""
        box = (slice(max(0, y), max(0, y + height)), slice(max(0, x), max(0, x + width)))
        rows, columns = self.canvas.mask[box].shape
        if rows and columns:
            coverage = plate((height, width), 0, radius)[max(0, -y) :, max(0, -x) :][:rows, :columns]
            self.canvas.cover(
                box, coverage, colour or self.c.backgrounds.scenery(self.c.rng, (rows, columns))
            )
