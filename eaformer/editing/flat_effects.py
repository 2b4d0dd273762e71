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
_CROSSINGS = 3  # where this many lines run under the letters, the short marks between them are parts of lines
_WIDEST_GAP = 4  # pixels from anywhere in screentone to a dot
_PALEST_TONE = 0.05  # the share of the ground that screentone covers


def changed_on_flat_ground(
    pixels: np.ndarray, distance: np.ndarray, size: float, all_letters: np.ndarray
) -> np.ndarray | None:
    """The pixels that letters of this size changed, or ``None`` where their ground is not flat.

    ``distance`` is at most 0 on the letters and on the effects that their shape gave away. ``all_letters``
    also holds those of neighbouring blocks, which are neither ground nor art.
    """
    reach = max(RINGING, _REACH * size)
    known, beyond = distance <= 0, distance > reach
    outside = ~(known | dilate(all_letters, 1))
    near, far = (sample((distance <= width) & outside, _SAMPLES) for width in (_NEAR, reach + _NEAR))
    if not len(near[0]):
        return None
    apart = fit_ground(pixels, *np.hstack([near, far])).distance(pixels)
    # Ringing roughens the near band, and art outside a balloon the far one.
    noise = int(min(median(apart[near]), median(apart[far])))
    if noise > _NOISIEST or median(apart[near]) > _PALE:
        return None
    differs, strong = apart > 1 + _NOISE_LIMIT * noise, (apart > _STRONG) & outside
    is_speck = (
        differs[near] & ~strong[near] & (cv2.erode(apart, np.ones((3, 3), np.uint8))[near] < apart[near] / 2)
    )
    has_ringing = np.mean(is_speck) > _SPECKLED
    rim = dilate(known, 1)

    lines, dots = _lines_and_dots(strong, rim, beyond, size)
    if (outline := _outline_on_screentone(lines, dots, distance, size, reach)) is not None:
        return distance <= outline
    # Ringing links everything. Without it, a dot with a faint link to a letter is a part that was missed.
    art = lines | dots if has_ringing else lines
    rest = differs & outside & ~dilate(art, 1)
    # A faint mark that leads away from the letters is a pale line or panel.
    marks = rest & (cv2.blur(apart * rest, (5, 5)) > _PALE + _NOISE_LIMIT * noise) if has_ringing else rest
    art = art | touching(marks, beyond)
    if has_ringing:
        return known | dilate(rest & ~beyond & ~art, 1) & ~dilate(art, 2)
    own = touching(rest & ~art, rim)
    if noise:  # which hides the end of a soft edge
        return known | own | rim & ~dilate(art, 1)
    # Next to art, a pixel of the ground's colour may be an outline that hides more of it.
    hides_art = (art & rim).any() or (dots & (distance <= _NEAR)).any()
    return (known if hides_art else known & (apart > 0)) | own


def _lines_and_dots(
    marks: np.ndarray, rim: np.ndarray, beyond: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The marks that are long or lead away from the letters, and the small ones that stand free of them."""
    if not marks.any():
        return marks, marks
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks.view(np.uint8))
    numbers = np.asarray(labels, np.int32)
    touched = np.unique(numbers[marks & rim])
    is_line = stats[:, 2:4].max(axis=1) > _LARGEST_PART * size
    is_line[numbers[marks & beyond]] = True
    if is_line[touched].sum() >= _CROSSINGS:
        is_line[touched] = True
    is_dot = ~is_line
    is_dot[touched] = False
    kinds = (is_line + 2 * is_dot).astype(np.uint8).take(numbers) * marks
    return kinds == 1, kinds == 2


def _outline_on_screentone(
    lines: np.ndarray, dots: np.ndarray, distance: np.ndarray, size: float, reach: float
) -> int | None:
    """How far a white outline reaches that shows only as a lack of dots."""
    if np.count_nonzero(dots) < _PALEST_TONE / 4 * dots.size:
        return None
    rings = distance.clip(0, reach).astype(np.uint8)
    areas = np.bincount(rings.ravel(), minlength=int(reach) + 1).clip(1)
    # The share of each ring that these cover.
    dotted, lined, toned = (
        np.bincount(rings[flags], minlength=len(areas)) / areas
        for flags in (dots, lines, dilate(dots | lines, _WIDEST_GAP))
    )
    tone = (dotted + lined)[-4:-1].mean()
    width = int(np.argmax(dotted > 0.7 * tone)) + 1
    # In a balloon, a line comes before the dots.
    is_outline = 1 < width <= WIDEST_OUTLINE * size + 1 and lined[: width + 1].max() < tone / 4
    return width if is_outline and tone > _PALEST_TONE and toned[-2] > 0.7 else None
