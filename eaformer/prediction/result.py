"""What a predictor finds in one picture. Everything but the log-odds is worked out on first use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from ..images.morphology import dilate_round, distance_to
from ..images.resizing import resized
from .network import CORES, EFFECTS

if TYPE_CHECKING:
    from ..editing.words import Word

NOT_TEXT = -20.0  # log-odds below any sensible threshold


def _same(answer: np.ndarray | None, question: np.ndarray) -> np.ndarray | None:
    return answer


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays of the picture's height and width, as it is displayed. Masks are uint8, with 255 for yes."""

    logits: np.ndarray  # float32: the log-odds of text
    hints: np.ndarray = field(repr=False)  # as the network gives them, at half size
    original: np.ndarray | InputError = field(repr=False)  # the picture, with its own channels and depth
    logits_of: Callable[[np.ndarray], np.ndarray] = field(repr=False)  # other colours of the same picture
    least_logit: float = 0.0  # the threshold
    dilate: int = 0
    spared: np.ndarray | None = field(default=None, repr=False)  # the strokes that ``within`` left out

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

        effects = find_effects(self._pixels, self.strokes, self._hint(EFFECTS))
        if self.spared is not None and self.spared.any():  # outlines may run together
            effects[distance_to(self.spared) < distance_to(self.strokes > 0)] = 0
        if (hidden := self._hidden_strokes()) is not None:
            effects |= find_effects(self._pixels[..., :3], hidden) * (self._pixels[..., 3] == 0)
        return self._grown(effects)

    def within(self, keep: np.ndarray) -> "Prediction":
        """Only the text where the boolean array ``keep`` is true."""
        if keep.shape != self.logits.shape:
            raise InputError(
                f"Expected an array of the picture's shape {self.logits.shape}, not {keep.shape}."
            )

        def kept(logits: np.ndarray) -> np.ndarray:
            return np.where(keep, logits, np.float32(NOT_TEXT))

        spared = (self.strokes > 0) & np.logical_not(keep)
        return replace(
            self,
            logits=kept(self.logits),
            logits_of=lambda colours: kept(self.logits_of(colours)),
            spared=spared if self.spared is None else spared | self.spared,
        )

    def erase(self, words: "Iterable[Word] | None" = None) -> np.ndarray:
        """The picture without its text, or without some of ``self.words``, in its own channels and depth."""
        from ..editing.erasing import erase

        if words is None:
            return erase(self._pixels, self.effects)
        chosen = np.zeros(self.logits.shape, bool)
        for word in words:
            chosen[word.box] |= word.strokes > 0
        return erase(self._pixels, self.within(chosen).effects)

    def __getstate__(self) -> dict:
        """A copy in another process has no model, so it takes along what needs one."""
        return vars(self) | {"logits_of": partial(_same, self._logits_of_colours)}

    @cached_property
    def _logits_of_colours(self) -> np.ndarray | None:
        """Without the opacity, for a picture that has something under its transparent pixels."""
        if isinstance(self.original, InputError) or self.original.shape[2:] != (4,):
            return None
        unseen = self._pixels[self._pixels[..., 3] == 0]
        return self.logits_of(self._pixels[..., :3]) if (unseen != unseen[:1]).any() else None

    def _hidden_strokes(self) -> np.ndarray | None:
        """Letters under an opacity of 0, which any program that drops the alpha channel would show."""
        logits = self._logits_of_colours
        return None if logits is None else (logits > self.least_logit) & (self._pixels[..., 3] == 0)

    @property
    def _pixels(self) -> np.ndarray:
        if isinstance(self.original, InputError):
            raise self.original
        return self.original

    def _hint(self, channel: int) -> np.ndarray | None:
        return resized(self.hints[..., channel], self.logits.shape) if channel < self.hints.shape[2] else None

    def _grown(self, mask: np.ndarray) -> np.ndarray:
        return dilate_round(mask > 0, self.dilate).view(np.uint8) * 255 if self.dilate else mask
