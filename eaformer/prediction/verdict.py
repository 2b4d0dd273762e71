"""Weighing the judge's opinion against the stroke network's, and dropping the words that lose."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from .judging import CLOSE_PATCHES, Opinion
from .network import AREA, Logits, Window
from .result import NOT_TEXT

_SUREST = 8  # log-odds; a few extreme pixels must not outvote the rest of a word
_SIZE_RANGE = -4, 3  # the logarithm of a word's ink in cells, beyond which size tells no more
# Verdicts, chosen on held-back pictures. A word is worth a close look if an undecided judge would give it the
# first. It must then reach the second, since from close by many things look a little like letters.
_PROMISING, _CONVINCING = 0, 1.5
_CLOSE_REACH = 3  # word heights from the middle of a close look to its border
_LEAST_REACH = 20  # pixels of the hints; any closer, the judge would see only blur
_LEAST_ZOOM = 1.3  # by which a close look must beat the first
_PIXELS_A_LOOK = 100_000  # of the hints; this bounds the time spent on a picture that is full of false marks


class Groups:
    """The strokes that share a text area. Whole words are judged, so no dot or accent is dropped alone.

    Arrays have the size of the hints. ``numbers`` is 0 outside all groups.
    """

    def __init__(self, logits: Logits) -> None:
        area = logits.hints[..., AREA]
        strongest = cv2.dilate(logits.strokes, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2]
        self.ink = strongest > 0
        self.count, numbers = cv2.connectedComponents((self.ink | (area > 0)).view(np.uint8))
        self.numbers: np.ndarray = numbers
        self._confidence = [self._means(values)[0] for values in (area, strongest)]

    def _means(self, values: np.ndarray, window: Window = np.s_[:, :]) -> tuple[np.ndarray, np.ndarray]:
        """Each group's mean of ``values`` over its ink within ``window``, and the amount of that ink."""
        ink = self.ink[window]
        owners = self.numbers[window][ink]
        sizes = np.bincount(owners, minlength=self.count)
        return np.bincount(owners, values[ink].clip(-_SUREST, _SUREST), self.count) / sizes.clip(1), sizes

    def evidence(self, opinion: Opinion, window: Window = np.s_[:, :]) -> tuple[np.ndarray, np.ndarray]:
        """A row for each group, from an ``opinion`` on ``window``, and whether the group has ink there."""
        judged, sizes = self._means(opinion.log_odds, window)
        size = np.log(sizes.clip(1) / opinion.cell_area).clip(*_SIZE_RANGE)
        columns = np.ones(self.count), judged, judged * size, size, *self._confidence
        return np.stack(columns, axis=1), sizes > 0

    @cached_property
    def _inked_points(self) -> tuple[np.ndarray, np.ndarray]:
        return np.argwhere(self.ink).astype(np.int32), self.numbers[self.ink]

    def window_round(self, number: int) -> Window:
        """A square on the middle of a group's ink, in which its letters are as large as the judge likes."""
        points, owners = self._inked_points
        points = points[owners == number]
        reach = max(round(_CLOSE_REACH * min(cv2.minAreaRect(points)[1])), _LEAST_REACH)
        middle = points[np.abs(points - points.mean(axis=0)).sum(axis=1).argmin()]
        room = np.maximum(np.subtract(self.numbers.shape, 2 * reach), 0)
        top, left = (middle - reach).clip(0, room).tolist()
        return slice(top, top + 2 * reach), slice(left, left + 2 * reach)


def is_closer(window: Window, opinion: Opinion) -> bool:
    """Whether a close look at ``window`` shows more than the look that gave ``opinion``."""
    return window[0].stop - window[0].start <= 2 * CLOSE_PATCHES * math.sqrt(opinion.cell_area) / _LEAST_ZOOM


def _doubted(
    groups: Groups, opinion: Opinion, look_closely: Callable[[Window], Opinion], verdict: np.ndarray
) -> np.ndarray:
    """The judge cannot see a word that is much smaller than a patch. A promising one gets a close look."""
    evidence, has_ink = groups.evidence(opinion)
    is_doubted = evidence @ verdict < 0
    # The verdict without the two columns that hold the judge's opinion.
    promise = np.delete(evidence, (1, 2), axis=1) @ np.delete(verdict, (1, 2))
    is_waiting = is_doubted & has_ink & (promise > _PROMISING)
    for _ in range(2 + groups.numbers.size // _PIXELS_A_LOOK):
        if not is_waiting.any():
            break
        number = int(np.where(is_waiting, promise, -np.inf).argmax())
        window = groups.window_round(number)
        if is_closer(window, opinion):
            closer, is_seen = groups.evidence(look_closely(window), window)
            is_doubted[is_waiting & is_seen & (closer @ verdict > _CONVINCING)] = False
            is_waiting &= is_doubted
        is_waiting[number] = False
    is_doubted[0] = False
    return is_doubted


def drop_doubted(
    logits: Logits, opinion: Opinion, look_closely: Callable[[Window], Opinion], verdict: Sequence[float]
) -> None:
    """Clear, in place, each group whose evidence sums to less than zero with the weights ``verdict``."""
    groups = Groups(logits)
    is_doubted = _doubted(groups, opinion, look_closely, np.array(verdict))
    if is_doubted.any():
        doubted = is_doubted[groups.numbers]
        logits.hints[doubted] = NOT_TEXT
        pixels = cv2.resize(doubted.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        logits.strokes[pixels[: len(logits.strokes), : logits.strokes.shape[1]].view(bool)] = NOT_TEXT
