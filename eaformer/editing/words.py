"""Grouping a mask's letters into words or lines, which may be turned or curved."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from .cores import strokes_of_cores
from .letters import Box, Piece, find_pieces

_TALLEST_LETTER = 8  # stroke widths; a longer piece is several letters, or a rule
_WIDEST_GAP = 0.8  # letter heights
_THICKEST_LINE = 1.5  # of the thicker of two parts that join
_THICKEST_PAIR = 1.25  # the same, where each part is already several letters long
_THICKEST_CHARACTER = 2.0  # letter heights, so that a line cannot thicken step by step
_JOINT = 3  # letter heights on each side of a joint that are looked at
_END_TO_END = 0.85  # the share of their lengths that two parts of a curved line add up to
_SPECK = 5  # pixels
_NEIGHBOURS = 8  # pieces that each piece may join
_RIM_NEIGHBOURS = 64  # points of their rims, about as many pieces
_EXACT_KD_TREE = 4  # FLANN_INDEX_KDTREE_SINGLE, which OpenCV does not export
_MOST_RIM_POINTS = 400  # neighbours are compared point by point
_STRETCHES = 12  # enough for a word to follow half a circle
_LEAST_FILL = 0.55  # below this share of its rotated box, a word is curved


@dataclass(frozen=True, eq=False)
class Word:
    """A word, or a line whose words stand close. No pixel belongs to two, and a lone speck to none."""

    polygon: np.ndarray  # (corners, 2) float32, x then y
    score: float  # the mean probability of its strokes
    box: Box  # its rows and columns in the picture
    strokes: np.ndarray  # uint8 within the box: 255 on its own strokes
    picture_shape: tuple[int, ...]

    @property
    def mask(self) -> np.ndarray:
        """Its own strokes, at the picture's size."""
        mask = np.zeros(self.picture_shape, np.uint8)
        mask[self.box] = self.strokes
        return mask


def _sides(points: np.ndarray) -> list[float]:
    return sorted(side + 1 for side in cv2.minAreaRect(points)[1])


def _letter_height(piece: Piece) -> float:
    short, long = _sides(piece.hull)
    return max(short, min(long, _TALLEST_LETTER * piece.stroke_width))


def _rim(piece: Piece, step: float) -> np.ndarray:
    """Points along the hull, ``step`` apart unless it is very long, as complex numbers."""
    corners = np.append(piece.hull, piece.hull[:1], axis=0) @ (1, 1j)
    travelled = np.append(0, np.abs(np.diff(corners)).cumsum())
    return np.interp(
        np.linspace(0, travelled[-1], min(int(travelled[-1] / step) + 2, _MOST_RIM_POINTS)),
        travelled,
        corners,
    )


def _nearest(points: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    """For each place, the indices of the ``count`` nearest points."""
    points, places = points.astype(np.float32), places.astype(np.float32)
    tree = cv2.flann.Index(points, {"algorithm": _EXACT_KD_TREE})
    return tree.knnSearch(places, min(count, len(points)))[0]


class _Grouping:
    """Joins the nearest pieces first, for as long as the result stays one line thick where they meet."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces, self.heights = pieces, np.array([_letter_height(piece) for piece in pieces])
        self.rims = [_rim(piece, height / 6) for piece, height in zip(pieces, self.heights, strict=True)]
        self.groups = [[index] for index in range(len(pieces))]  # the pieces of a word share one list
        self.links: dict[int, list[int]] = defaultdict(list)
        for first, second, place in (
            2 * self._near_pairs()
        ):  # a character's parts may fit only once it is whole
            if self.groups[first] is not self.groups[second] and self._fits(first, second, place):
                self._join(first, second)

    def _near_pairs(self) -> list[tuple[int, int, complex]]:
        """Neighbours, nearest first, with the place where they are nearest."""
        centres = np.array([(rim.mean().real, rim.mean().imag) for rim in self.rims])
        owners = np.repeat(np.arange(len(self.rims)), [len(rim) for rim in self.rims])
        points = np.concatenate(self.rims)
        # From centres to rims, so that a dot finds the long word that it stands on; and between centres.
        to_rims = _nearest(np.stack([points.real, points.imag], 1), centres, _RIM_NEIGHBOURS)
        to_centres = _nearest(centres, centres, _NEIGHBOURS)
        near = np.column_stack([owners[to_rims], to_centres])
        pairs = {(min(a, b), max(a, b)) for a, row in enumerate(near.tolist()) for b in set(row) if a != b}
        found = []
        for first, second in sorted(pairs):
            gaps = np.abs(self.rims[first][:, None] - self.rims[second])
            at = int(gaps.argmin())
            low, high = sorted(self.heights[[first, second]])
            if gaps.flat[at] - 1 <= _WIDEST_GAP * (max(low, high / 2) * high) ** 0.5:
                # Lines can be nearer than letters at their tips, but not at their middles.
                distance = gaps.flat[at] + 0.3 * np.hypot(*(centres[first] - centres[second]))
                found.append((distance, first, second, self.rims[first][at // gaps.shape[1]]))
        return [pair[1:] for pair in sorted(found, key=lambda pair: pair[0])]

    def _around(self, start: int, place: complex, reach: float) -> tuple[np.ndarray, float]:
        """The points of a piece's word that lie near ``place``, and the height of its letters there."""
        seen, points, height = [start], [], 0.0
        for index in seen:
            near = self.rims[index][np.abs(self.rims[index] - place) <= reach]
            if len(near):
                points.append(near)
                height = max(height, self.heights[index])
                seen += [other for other in self.links[index] if other not in seen]
        flat = np.concatenate(points).astype(np.complex64).view(np.float32).reshape(-1, 2)
        return flat, height

    def _fits(self, first: int, second: int, place: complex) -> bool:
        reach = _JOINT * max(self.heights[first], self.heights[second]) + 2
        points, heights = zip(*(self._around(index, place, reach) for index in (first, second)), strict=True)
        (shorts, longs), (short, long) = (
            np.transpose([_sides(part) for part in points]),
            _sides(np.concatenate(points)),
        )
        both_long = (longs > 1.5 * np.maximum(shorts, heights)).all()
        if both_long and long >= _END_TO_END * longs.sum() and max(shorts) < 2 * min(shorts):
            return True
        limit = max(*heights, *shorts) * (_THICKEST_PAIR if both_long else _THICKEST_LINE)
        return short <= min(limit, _THICKEST_CHARACTER * max(heights))

    def _join(self, first: int, second: int) -> None:
        self.links[first].append(second)
        self.links[second].append(first)
        smaller, larger = sorted((self.groups[first], self.groups[second]), key=len)
        larger += smaller
        for index in smaller:
            self.groups[index] = larger

    def word(self, members: list[int], logits: np.ndarray) -> Word:
        corners = np.concatenate([self.pieces[index].hull for index in members])
        left, top, width, height = cv2.boundingRect(corners)
        box, origin = (slice(top, top + height), slice(left, left + width)), np.array([left, top], np.int32)
        strokes, band = np.zeros((2, height, width), np.uint8)
        for index in members:
            piece = self.pieces[index]
            rows, columns = (
                slice(s.start - at, s.stop - at) for s, at in zip(piece.box, (top, left), strict=True)
            )
            strokes[rows, columns][piece.pixels] = 255
            for other in (index, *self.links[index]):
                both = np.concatenate([piece.hull, self.pieces[other].hull])
                cv2.fillConvexPoly(band, cv2.convexHull(both - origin), (1,))
        return _word(box, strokes, band, logits)


def _word(box: Box, strokes: np.ndarray, band: np.ndarray, logits: np.ndarray) -> Word:
    """``band`` is the connected area within ``box`` that the word's polygon encloses."""
    polygon = np.add(_outline(band), (box[1].start, box[0].start)).clip(0, np.array(logits.shape[::-1]) - 1)
    probabilities = 0.5 + 0.5 * np.tanh(logits[box][strokes > 0] / 2)
    return Word(polygon.astype(np.float32), float(probabilities.mean()), box, strokes, logits.shape)


def _outline(band: np.ndarray) -> np.ndarray:
    """A rotated box round the band if that fits it well, and otherwise a polygon that follows it."""
    slack = 2
    wider = cv2.dilate(np.pad(band, slack), np.ones((2 * slack + 1,) * 2, np.uint8))
    outline = max(cv2.findContours(wider, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len) - slack
    centre, (width, height), angle = cv2.minAreaRect(outline)
    if cv2.contourArea(outline) >= _LEAST_FILL * width * height:
        return cv2.boxPoints((centre, (width - slack, height - slack), angle))
    return cv2.approxPolyDP(outline, slack - 1, True)[:, 0]


def _words_by_shape(mask: np.ndarray, logits: np.ndarray) -> list[Word]:
    if not (pieces := list(find_pieces(mask))):
        return []
    grouping = _Grouping(pieces)
    return [grouping.word(members, logits) for members in {id(g): g for g in grouping.groups}.values()]


def _word_of_core(box: Box, own: np.ndarray, logits: np.ndarray) -> Word:
    """The band is the convex hull of each stretch of the word, so it follows a curve and spans any gap."""
    points = cv2.findNonZero(own.view(np.uint8)).reshape(-1, 2)
    along = cv2.PCACompute(points.astype(np.float32), np.empty(0))[1][0]
    stretches = np.array_split(points[np.argsort(points @ along)], min(_STRETCHES, len(points)))
    band = np.zeros(own.shape, np.uint8)
    for start in range(max(len(stretches) - 1, 1)):
        cv2.fillConvexPoly(band, cv2.convexHull(np.concatenate(stretches[start : start + 2])), (1,))
    return _word(box, own.view(np.uint8) * np.uint8(255), band, logits)


def group_words(mask: np.ndarray, logits: np.ndarray, cores: np.ndarray | None = None) -> list[Word]:
    """The words of a uint8 mask, from the top of the picture down.

    ``cores`` holds the log-odds of word regions that are shrunk until neighbours are apart, as in DBNet. Each
    core takes the strokes round it. Strokes far from every core are grouped by their shape.
    """
    words = []
    if cores is not None:
        mask = mask.copy()
        for box, own in strokes_of_cores(mask, cores > 0):
            words.append(_word_of_core(box, own, logits))
            mask[box][own] = 0
    words += _words_by_shape(mask, logits)
    words = [word for word in words if max(word.strokes.shape) >= _SPECK]
    return sorted(words, key=lambda word: (word.box[0].start, word.box[1].start))
