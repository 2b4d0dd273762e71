"""What a predictor finds in one picture. Everything but the log-odds is worked out on first use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from ..images.morphology import dilate_round
from ..images.resizing import resized
from .network import CORES, EFFECTS

if TYPE_CHECKING:
    from ..editing.words import Word

NOT_TEXT = -20.0  # log-odds below any sensible threshold


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays of the picture's height and width, as it is displayed. Masks are uint8, with 255 for yes."""

    logits: np.ndarray  # float32: the log-odds of text
    hints: np.ndarray = field(repr=False)  # as the network gives them, at half size
    original: Callable[[], np.ndarray] = field(repr=False)  # the picture, with its own channels and depth
    least_logit: float = 0.0  # the threshold
    dilate: int = 0

    @cached_property
    def strokes(self) -> np.ndarray:
        """The letters' fill."""
        return (self.logits > self.least_logit).view(np.uint8) * 255

    @cached_property
    def mask(self) -> np.ndarray:
        """``strokes``, grown by ``dilate``."""
        return self._grown(self.strokes)

    @cached_property
    def probability(self) -> np.ndarray:
        """float32, from 0 to 1."""
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-self.logits))

    @cached_property
    def words(self) -> "list[Word]":
        """The words, each with its own strokes. ``dilate`` does not change them."""
        from ..editing.words import group_words

        return group_words(self.strokes & 1, self.logits, self._hint(CORES))

    @cached_property
    def effects(self) -> np.ndarray:
        """All that the letters changed, such as outlines, shadows and soft rims, grown by ``dilate``."""
        from ..editing.effects import find_effects

        return self._grown(find_effects(self._pixels, self.strokes, self._hint(EFFECTS)))

    def within(self, keep: np.ndarray) -> "Prediction":
        """Only the text where the boolean array ``keep`` is true."""
        if keep.shape != self.logits.shape:
            raise InputError(
                f"Expected an array of the picture's shape {self.logits.shape}, not {keep.shape}."
            )
        return replace(self, logits=np.where(keep, self.logits, np.float32(NOT_TEXT)))

    def erase(self, words: "Iterable[Word] | None" = None) -> np.ndarray:
        """The picture without its text, or without some of ``self.words``, in its own channels and depth."""
        from ..editing.erasing import erase

        if words is None:
            return erase(self._pixels, self.effects)
        chosen = np.zeros(self.logits.shape, bool)
        for word in words:
            chosen[word.box] |= word.strokes > 0
        spared = (self.strokes > 0) & ~chosen
        return erase(self._pixels, self.within(chosen).effects * ~spared)

    @cached_property
    def _pixels(self) -> np.ndarray:
        return self.original()

    def _hint(self, channel: int) -> np.ndarray | None:
        return resized(self.hints[..., channel], self.logits.shape) if channel < self.hints.shape[2] else None

    def _grown(self, mask: np.ndarray) -> np.ndarray:
        return dilate_round(mask > 0, self.dilate).view(np.uint8) * 255 if self.dilate else mask
