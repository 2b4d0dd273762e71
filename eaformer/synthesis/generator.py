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
from .camera import photograph
from .chance import Chance
from .composer import Composer
from .fonts import FontLibrary
from .pictograms import Pictograms
from .polygons import visible_regions

SIDE_LIMITS = (16, 4096)
_CLEAN_SHARES: dict[Callable, float] = {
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


class SceneGenerator:
    """Makes pictures of text with exact masks.

    Args:
        size: Height and width in pixels.
        backgrounds: A folder of photos without text. Without one, all backgrounds are procedural.
        fonts: A folder of fonts. Without one, the system's fonts and matplotlib's are used.
        drawings: A folder of clip art without text, to paste into scenes and to print as logos.
    """

    def __init__(
        self,
        size: tuple[int, int] = (256, 256),
        backgrounds: str | os.PathLike[str] | None = None,
        fonts: str | os.PathLike[str] | None = None,
        drawings: str | os.PathLike[str] | None = None,
    ) -> None:
        least, most = SIDE_LIMITS
        if np.shape(size) != (2,) or not all(isinstance(n, Integral) and least <= n <= most for n in size):
            raise InputError(f"The size must be a height and a width from {least} to {most}, not {size}.")
        self.size = (int(size[0]), int(size[1]))
        self.fonts = FontLibrary(fonts)
        self._backgrounds = Backgrounds(backgrounds, self.fonts)
        self._pictograms = Pictograms(self.fonts, drawings)

    def generate(self, seed: int, with_regions: bool = True) -> Scene:
        """The same seed gives the same scene. Leaving the regions out saves time and changes no pixel."""
        rng = Chance(str(seed))  # as a number, -1 would seed like 1
        build = rng.weighted(scenes.SHARES)
        clean = rng.happens(_CLEAN_SHARES.get(build, 0.08))
        aliased = clean and rng.happens(0.2)
        canvas = build(Composer(rng, self.size, self.fonts, self._backgrounds, self._pictograms, aliased))
        image = photograph(rng, canvas, clean)
        return Scene(image, canvas.mask & 1, visible_regions(canvas) if with_regions else [])


def sample_seed(seed: int, index: int) -> int:
    """The seed of a set's sample. Sets with different seeds share no scene."""
    return (int(seed) << 40) + int(index)
