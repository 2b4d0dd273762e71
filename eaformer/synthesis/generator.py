"""Seeds in, scenes out."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..errors import InputError
from ..labels.regions import Region
from . import scenes
from .backgrounds import Backgrounds
from .camera import choose_camera
from .chance import Chance
from .composer import Composer
from .fonts import FontFolders, FontLibrary
from .pictograms import Pictograms
from .polygons import visible_words, word_region

SIDE_LIMITS = (16, 4096)
_DIGITAL_SHARES: dict[Callable, float] = {
    scenes.screen: 0.7,
    scenes.comic: 0.5,
    scenes.caption: 0.5,
    scenes.manuscript: 0.2,
    scenes.page: 0.25,
}


@dataclass(frozen=True, eq=False)
class Scene:
    image: np.ndarray  # (height, width, 3) uint8, RGB
    mask: np.ndarray  # (height, width) uint8, 1 on the letters' own fill
    regions: list[Region]  # one a word
    effects: np.ndarray  # (height, width) uint8, 1 on the fill, outline, shadow, glow and soft rim
    word_ids: np.ndarray  # (height, width) int32, n within the box of regions[n - 1], and 0 elsewhere
    clean: np.ndarray | None = None  # ``image`` without the letters and their effects


class SceneGenerator:
    """Makes pictures of text with exact masks.

    Args:
        size: Height and width in pixels.
        backgrounds: A folder of photos without text. Without one, all backgrounds are procedural.
        fonts: A folder of fonts, or several. ``"system"``, the default, is the system's and matplotlib's.
        drawings: A folder of clip art without text, to paste into scenes and to print as logos.
    """

    def __init__(
        self,
        size: tuple[int, int] = (256, 256),
        backgrounds: str | os.PathLike[str] | None = None,
        fonts: FontFolders = None,
        drawings: str | os.PathLike[str] | None = None,
    ) -> None:
        least, most = SIDE_LIMITS
        if np.shape(size) != (2,) or not all(isinstance(n, Integral) and least <= n <= most for n in size):
            raise InputError(f"The size must be a height and a width from {least} to {most}, not {size}.")
        self.size = (int(size[0]), int(size[1]))
        self.fonts = FontLibrary(fonts)
        self._backgrounds = Backgrounds(backgrounds, self.fonts)
        self._pictograms = Pictograms(self.fonts, drawings)

    def generate(self, seed: int, with_regions: bool = True, with_clean: bool = False) -> Scene:
        """The same seed gives the same scene. Regions and the clean picture cost time and change no pixel."""
        rng = Chance(str(seed))  # as a number, -1 would seed like 1
        build = rng.weighted(scenes.SHARES)
        digital = rng.happens(_DIGITAL_SHARES.get(build, 0.08))
        aliased = digital and rng.happens(0.2)
        canvas = build(Composer(rng, self.size, self.fonts, self._backgrounds, self._pictograms, aliased))
        camera = choose_camera(rng, canvas, digital)
        exposed = camera.expose(canvas.image)
        bare = exposed if canvas.bare is None else camera.expose(canvas.bare)
        mask = canvas.mask & 1
        word_ids, words = visible_words(canvas)
        return Scene(
            image=camera.develop(exposed),
            mask=mask,
            regions=[word_region(place, word, self.size) for place, word in words] if with_regions else [],
            effects=camera.changed(exposed, bare) | mask,
            word_ids=word_ids,
            clean=camera.develop(bare).copy() if with_clean else None,
        )


def sample_seed(seed: int, index: int) -> int:
    """The seed of a set's sample. Sets with different seeds share no scene."""
    return (int(seed) << 40) + int(index)
