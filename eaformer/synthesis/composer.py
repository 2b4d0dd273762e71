"""The steps that every kind of scene is built from."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .backgrounds import Backgrounds
from .canvas import Canvas, at_least, stroke_mask
from .chance import Chance
from .colours import Colour
from .displays import lamp_grid
from .fonts import FontLibrary
from .glyphs import stroke_width
from .lettering import Brush, Look, paint_letters
from .ornaments import decorate, set_on_keys
from .pictograms import Pictograms
from .placement import Placement, Pose, choose_pose
from .shaped_words import SHAPED_ALPHABETS
from .textures import Shape
from .typesetting import Block, Typeface, choose_typeface, set_line, set_paragraph, stack, stamp
from .words import SQUARE_SCRIPTS

SMALLEST_EM = 7.0  # lines of about 6 pixels
_LARGEST_HINTED_EM = 30  # above it, hinting changes too little to be worth its own glyphs in the cache
_SMALLEST_CRISP_EM = 9  # below it, half coverage would leave little of a letter
_EFFECT_REACH = 0.55  # ems; a glow or shadow must fade out before the box that it is painted in ends


def oversampling(em: float) -> float:
    """Small text is set larger and shrunk as it is placed, so that it is blurred only once."""
    return 2.0 if em < SMALLEST_EM else 1.5 if em < 32 else 1.0


@dataclass
class Composer:
    rng: Chance
    shape: Shape
    fonts: FontLibrary
    backgrounds: Backgrounds
    pictograms: Pictograms
    aliased: bool = False  # letters without soft edges, as in a one-bit scan or on an old screen
    digital: bool = False  # drawn by a computer, and not photographed

    @property
    def side(self) -> float:
        return max(24.0, (self.shape[0] * self.shape[1]) ** 0.5)

    def somewhere(self, spread: float = 0.5) -> tuple[float, float]:
        """A point at most the share ``spread`` of the scene's sides from its middle."""
        x, y = (side * (0.5 + self.rng.uniform(-spread, spread)) for side in self.shape[::-1])
        return x, y

    def small_em(self, largest: float) -> float:
        """Now and then too small to read: a coarse pass must still notice such print, to call a finer one."""
        if self.rng.happens(0.16):
            return self.rng.uniform(SMALLEST_EM * 0.55, SMALLEST_EM)
        return self.rng.log_uniform(SMALLEST_EM, largest)

    def typeface(
        self, em: float, kind: str | None = None, prose: bool = False, script: str | None = None
    ) -> Typeface:
        if kind is None:
            ordinary = 75 if em < 14 else 42
            kind = self.rng.weighted(
                {"ordinary": ordinary, "display": 46 if em >= 14 else 15, "handwriting": 12}
            )
        legible = max(em, SMALLEST_EM)  # smaller print is set at this size, and then shrunk
        return choose_typeface(
            self.rng, self.fonts, legible, oversampling(em) * em / legible, kind, prose, script
        )

    def flat_typeface(self, em: float, kind: str | None = "ordinary", script: str | None = None) -> Typeface:
        """A typeface for ``put``, set at the scene's own resolution as a screen or a printer sets it."""
        face = choose_typeface(self.rng, self.fonts, em, 1, kind or "any", prose=True, script=script)
        hinted = em < _LARGEST_HINTED_EM and self.rng.happens(0.6)
        return replace(face, em=round(face.em), width=1, tracking=0, hinted=hinted)

    def heading(self, em: float, lines: int = 1, kind: str | None = None) -> Block:
        """A few words in large type, with further lines that may be smaller."""
        rng, face = self.rng, self.typeface(em, kind)
        length = min(face.em * rng.uniform(2, 12), self.side * oversampling(em) * rng.uniform(0.7, 1.3))
        if rng.happens(0.08):  # a house number, a key or an initial
            length = face.em * rng.uniform(0.2, 1.2)
        if face.script not in SHAPED_ALPHABETS and rng.happens(
            0.2 if face.script in SQUARE_SCRIPTS else 0.025
        ):
            return set_line(rng, face, length, vertical=True)
        blocks = [set_line(rng, face, length)]
        gap = face.em * rng.uniform(0.05, 0.5)
        for _ in range(lines - 1):
            if rng.happens(0.6):
                smaller = max(min(em, 11), em * rng.log_uniform(0.22, 0.9))
                face = self.typeface(smaller, kind)
                face.em *= oversampling(em) / oversampling(smaller)
            blocks.append(set_line(rng, face, length * rng.uniform(0.6, 1.1)))
        return stack(blocks, gap, rng.choice((0, 0.5, 0.5)))

    def paragraph(self, em: float, width: float, height: float, kind: str | None = None) -> Block:
        rng, face, scale = self.rng, self.typeface(em, kind, prose=True), oversampling(em)
        square = face.script in SQUARE_SCRIPTS
        leading = rng.uniform(1.15 if square else 1.0, 1.5) if rng.happens(0.8) else rng.uniform(1.5, 2.4)
        return set_paragraph(rng, face, width * scale, height * scale, leading, square and rng.happens(0.3))

    def keys(self, em: float) -> Block:
        """Single letters or short words, each on its own disc or tile."""
        rng, face = self.rng, self.typeface(em)
        face.tracking = min(face.tracking, 0.1)
        length = face.em * rng.choice((0.1, 0.1, 0.1, 0.9, rng.uniform(1.5, 3)))
        count = min(rng.choice((1, 1, 2, 3, 4, 5)), int(self.side / em) + 1)
        return set_on_keys(rng, [set_line(rng, face, length) for _ in range(count)], face.em)

    def decorated(self, block: Block, em: float, panel: str | None) -> Block:
        return decorate(self.rng, block, self.pictograms, em * oversampling(em), panel)

    def add_icons(self, canvas: Canvas, look: Look) -> None:
        """One pictogram or a row of them, painted just as letters are."""
        rng = self.rng
        em = rng.log_uniform(rng.choice((10, 30)), self.side * rng.choice((0.5, 1)) + 30)
        side, count = int(em * oversampling(em)), rng.choice((1, 1, 2, 4, 6)) if em < 60 else 1
        pitch = int(side * rng.uniform(1.1, 1.8)) + 1
        row = np.zeros((side + 1, pitch * count), np.uint8)
        for index in range(count):
            stamp(row, self.pictograms.mark(rng, side), index * pitch, 0)
        block = Block(np.zeros_like(row), [], ornaments=row)
        self.add(canvas, block, em, self.somewhere(), choose_pose(rng), look)

    def add_drawings(self, image: np.ndarray, count: int, grey: bool = False) -> None:
        for _ in range(count if self.pictograms.drawings else 0):
            self.pictograms.paste_drawing(self.rng, image, grey)

    def put(self, canvas: Canvas, block: Block, em: float, x: int, y: int, look: Look) -> None:
        """Paints a block pixel for pixel, with its top left corner at ``x`` and ``y``."""
        height, width = block.ink.shape
        place = Placement(block.ink.shape, self.shape, (x + (width - 1) / 2, y + (height - 1) / 2), 1, Pose())
        self._paint(canvas, block, em, place, look, clearance=0)

    def add(
        self,
        canvas: Canvas,
        block: Block,
        em: float,
        centre: tuple[float, float],
        pose: Pose,
        look: Look,
        panel_colour: Colour | None = None,
    ) -> None:
        """Paints a block, unless it would write over other text. Panels do cover what is behind them."""
        clearance = 3 + int(em * 0.3 if look.fancy or look.outlined else 0)
        reach = 3 + int(em * _EFFECT_REACH) if look.has_effects else clearance
        place = Placement(block.ink.shape, self.shape, centre, 1 / oversampling(em), pose, reach)
        self._paint(canvas, block, em, place, look, clearance, panel_colour)

    def _paint(
        self,
        canvas: Canvas,
        block: Block,
        em: float,
        place: Placement,
        look: Look,
        clearance: int,
        panel_colour: Colour | None = None,
    ) -> None:
        rng = self.rng
        if min(place.shape) < 2:
            return
        ink = place.warp(block.ink)
        ornaments = None if block.ornaments is None else place.warp(block.ornaments)
        if self.aliased:
            ink = stroke_mask(ink, em)
            ornaments = None if ornaments is None else at_least(ornaments, 128)
        body = ink if ornaments is None else cv2.max(ink, ornaments)
        if canvas.texts and self._collides(canvas, place, block, body, clearance):
            return
        if block.panel is not None:
            surface = panel_colour or self.backgrounds.surface(rng, place.shape)
            panel = place.warp(block.panel)
            canvas.cover(place.box, panel, surface)
            canvas.word_ids[place.box][panel > 127] = 0
        if block.unlit is not None and look.colour is not None:
            canvas.tint(place.box, place.warp(block.unlit), look.colour, rng.uniform(0, 0.13))
        if not cv2.countNonZero(at_least(body, 48)):
            return
        if block.words and canvas.bare is None:
            canvas.bare = canvas.image.copy()
        pictures, layers = [canvas.image[place.box]], [body]
        if ornaments is not None and canvas.bare is not None:
            pictures.append(canvas.bare[place.box])
            layers.append(ornaments)
        lamps = block.lamps
        if look.dotted:
            lamps = lamp_grid(block.ink.shape, max(3, round(em * oversampling(em) / 13)))
        if lamps is not None:
            dots = place.warp(lamps)
            layers = [cv2.multiply(layer, dots, scale=1 / 255) for layer in layers]
        tones = None
        if rng.happens(
            0.18 * look.fancy if block.letter_edges else 0.45 * bool(block.line_edges and look.fancy)
        ):
            tones = place.warp(self._letter_tones(block))
        strength = paint_letters(rng, Brush(pictures), cv2.merge(layers), em, look, self.backgrounds, tones)
        if block.words:
            self._label(canvas, block, em, place, ink, strength)

    def _label(
        self, canvas: Canvas, block: Block, em: float, place: Placement, ink: np.ndarray, contrast: float
    ) -> None:
        crisp = self.digital and em >= _SMALLEST_CRISP_EM
        strokes = at_least(ink, 128) if crisp else stroke_mask(ink, em)
        canvas.add_words(place, block, strokes)
        smallest = max(word.bottom - word.top for word in block.words[-3:]) * 1.3 * place.scale
        # Thin strokes drown in blur like those of smaller text, and carry less of their colour.
        canvas.smallest_em = min(canvas.smallest_em, em, smallest, 13 * stroke_width(ink) or em)
        canvas.least_contrast = min(canvas.least_contrast, contrast * (cv2.mean(ink, strokes)[0] / 255 or 1))

    @staticmethod
    def _collides(canvas: Canvas, place: Placement, block: Block, body: np.ndarray, margin: int) -> bool:
        earlier = canvas.mask[place.box]
        if not cv2.countNonZero(earlier):
            return False
        reach: np.ndarray = cv2.dilate(at_least(body, 1), np.ones((2 * margin + 1,) * 2, np.uint8))
        if block.panel is None:
            return bool(cv2.countNonZero(earlier & reach))
        panel = at_least(place.warp(block.panel), 128)
        hidden = cv2.countNonZero(earlier & panel) / cv2.countNonZero(canvas.mask)
        return hidden > 0.25 or bool(cv2.countNonZero(earlier & reach & ~panel))

    def _letter_tones(self, block: Block) -> np.ndarray:
        tones = np.full(block.ink.shape, 32, np.uint8)
        changes = self.rng.choice((1, 0.2))  # at every letter, or once or twice in a line
        for edge in (edge for edge in block.letter_edges if self.rng.happens(changes)):
            tones[:, max(0, int(edge)) :] = 32 + 64 * self.rng.randrange(4)
        for edge in block.line_edges:
            tones[int(edge) :] = 32 + 64 * self.rng.randrange(4)
        return tones
