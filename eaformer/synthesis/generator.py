"""Seeds in, scenes out."""

import os
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..errors import InputError
from ..labels.regions import Region
from .backgrounds import Backgrounds
from .camera import choose_camera
from .chance import Chance
from .composer import Composer
from .fonts import FontFolders, FontLibrary
from .pictograms import Pictograms
from .polygons import visible_words, word_region
from .scenes import KINDS

SIDE_LIMITS = (16, 4096)
_STRIP_ASPECT = 3  # a picture this many times as wide as high is often one line, cut out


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
        self._shares = {name: kind.share for name, kind in KINDS.items()}
        if self.size[1] >= _STRIP_ASPECT * self.size[0]:
            self._shares["cropped"] = sum(self._shares.values())

    def generate(
        self, seed: int, with_regions: bool = True, with_clean: bool = False, kind: str | None = None
    ) -> Scene:
        """The same seed gives the same scene. Regions and the clean picture cost time and change no pixel.

        ``kind`` is a name in ``scenes.KINDS``. Without one, it is drawn at random.
        """
        if kind is not None and kind not in KINDS:
            raise InputError(f"There is no scene called {kind!r}. Choose from {', '.join(KINDS)}.")
        rng = Chance(str(seed))  # as a number, -1 would seed like 1
        chosen = KINDS[kind or rng.weighted(self._shares)]
        digital = rng.happens(chosen.digital)
        aliased = digital and rng.happens(0.1)
        composer = Composer(rng, self.size, self.fonts, self._backgrounds, self._pictograms, aliased, digital)
        canvas = chosen.build(composer)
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
