"""What lies behind the text: crops of photos, or surfaces made up on the spot."""

import math
import os
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..io.pictures import find_pictures, read_picture
from .cache import BoundedCache
from .chance import Chance
from .colours import any_colour, mix
from .fonts import FontLibrary
from .patterns import pattern
from .textures import Shape, clouds, colourise, roughen, smooth_field, solid

_LONGEST_SIDE = 1024
_photos: BoundedCache[np.ndarray] = BoundedCache(megabytes=320)


class Backgrounds:
    def __init__(self, folder: str | os.PathLike[str] | None, fonts: FontLibrary) -> None:
        self._fonts = fonts
        self._paths: list[Path] = []
        if folder is not None:
            if not Path(folder).is_dir():
                raise InputError(f"The background folder {folder} does not exist.")
            self._paths = sorted(find_pictures(Path(folder).absolute()))
            if not self._paths:
                raise InputError(f"The background folder {folder} holds no pictures.")

    def scenery(self, rng: Chance, shape: Shape) -> np.ndarray:
        """Something busy: a photo if there are any."""
        if self._paths and rng.happens(0.85):
            return _random_crop(rng, _load(rng.choice(self._paths)), shape)
        if rng.happens(0.75):
            return self.patterned(rng, shape, strength=rng.uniform(0.5, 1))
        return colourise(clouds(rng, shape), any_colour(rng), any_colour(rng))

    def patterned(self, rng: Chance, shape: Shape, strength: float) -> np.ndarray:
        base = any_colour(rng)
        image = colourise(pattern(rng, shape, self._fonts), base, mix(base, any_colour(rng), strength))
        return roughen(rng, image, rng.uniform(0.05, 0.4))

    def surface(self, rng: Chance, shape: Shape) -> np.ndarray:
        """Something that a sign could be made of."""
        base, kind = any_colour(rng), rng.random()
        if kind < 0.3:
            return solid(shape, base)
        if kind < 0.5:
            return colourise(smooth_field(rng, shape, 2, 2), base, mix(base, any_colour(rng), 0.5))
        if kind < 0.77:
            return roughen(rng, solid(shape, base), rng.log_uniform(0.04, 0.5))
        if kind < 0.87:
            return self.patterned(rng, shape, strength=rng.uniform(0.1, 0.5))
        reflection = rng.uniform(0.08, 0.35)  # glass and polished metal mirror the street
        return cv2.addWeighted(solid(shape, base), 1 - reflection, self.scenery(rng, shape), reflection, 0)


def _load(path: Path) -> np.ndarray:
    photo = _photos.get(path)
    if photo is None:
        photo = read_picture(path)
        shrink = _LONGEST_SIDE / max(photo.shape[:2])
        if shrink < 1:
            size = [math.ceil(side * shrink) for side in photo.shape[1::-1]]
            photo = cv2.resize(photo, size, interpolation=cv2.INTER_AREA)
        _photos.add(path, photo, photo.nbytes)
    return photo


def _random_crop(rng: Chance, photo: np.ndarray, shape: Shape) -> np.ndarray:
    zoom = max(rng.log_uniform(0.5, 2.2), shape[0] / photo.shape[0], shape[1] / photo.shape[1])
    height, width = (max(1, int(side / zoom)) for side in shape)
    y, x = rng.randint(0, photo.shape[0] - height), rng.randint(0, photo.shape[1] - width)
    crop = cv2.resize(photo[y : y + height, x : x + width], shape[::-1])
    if rng.happens(0.5):
        crop = cv2.flip(crop, 1)
    return cv2.cvtColor(crop, cv2.COLOR_RGB2BGR) if rng.happens(0.2) else crop
