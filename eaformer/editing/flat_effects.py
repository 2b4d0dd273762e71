"""On a flat or smoothly shaded ground, telling pixel by pixel what letters changed and what is other art."""

import cv2
import numpy as np

from ..images.morphology import dilate
from .ground import fit_ground, median, sample
from .letters import touching
from .styles import WIDEST_OUTLINE

RINGING = 12  # pixels: the diagonal of a JPEG block
_REACH = 0.3  # letter sizes in which a mark may still be the letters'
_NEAR = 3  # pixels: the band round the letters that shows what they stand on
_SAMPLES = 200
_NOISIEST = 4  # levels: the median distance from a ground that counts as flat
_NOISE_LIMIT = 3  # times that median
_STRONG = 48  # levels: more than ringing
_PALE = 8  # levels: more than the local mean of ringing
_SPECKLED = 0.15  # a band with this share of faint specks has ringing
_LARGEST_PART = 1.5  # letter sizes; a longer mark is a line
_LARGEST_DOT = 0.4  # letter sizes
_PALEST_TONE = 0.05  # the share of the ground that screentone covers


def changed_on_flat_ground(pixels: np.ndarray, distance: np.ndarray, size: float) -> np.ndarray | None:
    """The pixels that letters of this size changed, or ``None`` where their ground is not flat.

    ``distance`` is at most 0 on the letters and on the effects that their shape gave away.
    """
    reach = max(RINGING, _REACH * size)
    known, beyond = distance <= 0, distance > reach
    near, far = (sample((distance <= width) & ~known, _SAMPLES) for width in (_NEAR, reach + _NEAR))
    if not len(near[0]):
        return None
    apart = fit_ground(pixels, *np.hstack([near, far])).distance(pixels)
    # Ringing roughens the near band, and art outside a balloon the far one.
    noise = int(min(median(apart[near]), median(apart[far])))
    if noise > _NOISIEST or median(apart[near]) > _PALE:
        return None
    differs, strong = apart > 1 + _NOISE_LIMIT * noise, (apart > _STRONG) & ~known
    is_speck = differs[near] & ~strong[near] & (cv2.erode(apart, None)[near] < apart[near] / 2)
    has_ringing = np.mean(is_speck) > _SPECKLED
    rim = dilate(known, 1)

    art = _other_art(strong, rim, beyond, size)
    if (outline := _outline_on_screentone(art, distance, size, reach)) is not None:
        return distance <= outline
    rest = differs & ~known & ~dilate(art, 1)
    # A faint mark that leads away from the letters is a pale line or panel.
    marks = rest & (cv2.blur(apart * rest, (5, 5)) > _PALE + _NOISE_LIMIT * noise) if has_ringing else rest
    art |= touching(marks, beyond)
    if has_ringing:
        return known | dilate(rest & ~beyond & ~art, 1) & ~dilate(art, 2)
    own = touching(rest & ~art, rim)
    if noise:  # which hides the end of a soft edge
        return known | own | rim & ~dilate(art, 1)
    return (known if (art & rim).any() else known & differs) | own


def _sides_of_pieces(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's piece, counted from 1, and the longer side of each piece's box."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return numbers, stats[:, 2:4].max(axis=1)


def _other_art(marks: np.ndarray, rim: np.ndarray, beyond: np.ndarray, size: float) -> np.ndarray:
    """The marks, except small ones that touch the letters and end near them: those the mask only missed."""
    if not (marks & rim).any():
        return marks
    numbers, sides = _sides_of_pieces(marks)
    is_art = sides > _LARGEST_PART * size
    is_art[numbers[marks & beyond]] = True
    if is_art[
        touched := numbers[marks & rim]
    ].any():  # lines run under the letters, and these are their parts
        return marks
    is_art[:] = True
    is_art[touched] = False
    return marks & is_art.take(numbers)


def _outline_on_screentone(art: np.ndarray, distance: np.ndarray, size: float, reach: float) -> float | None:
    """How far a white outline reaches that shows only as a lack of dots."""
    if np.count_nonzero(art) < _PALEST_TONE / 2 * art.size:
        return None
    rings = distance.clip(0, reach + 1).astype(np.uint8)
    areas = np.bincount(rings.ravel(), minlength=int(reach) + 2).clip(1)
    numbers, sides = _sides_of_pieces(art)
    is_dot = sides[numbers[art]] <= _LARGEST_DOT * size
    dots, lines = (np.bincount(rings[art][kind], minlength=len(areas)) / areas for kind in (is_dot, ~is_dot))
    tone = dots[-4:-1].mean()
    width = int(np.argmax(dots > 0.7 * tone)) + 1
    # In a balloon, a line comes before the dots.
    is_outline = (
        tone > _PALEST_TONE and width <= WIDEST_OUTLINE * size + 1 and lines[: width + 1].max() < tone / 4
    )
    return width if is_outline else None
