"""What lies behind the text: crops of photos, or surfaces made up on the spot."""

import os

import cv2
import numpy as np

from ..images.pictures import read_picture
from .chance import Chance
from .colours import any_colour, mix
from .folders import PictureFolder
from .fonts import FontLibrary
from .patterns import draped, pattern
from .textures import Shape, clouds, colourise, roughen, smooth_field, solid, stretch


class Backgrounds:
    def __init__(self, folder: str | os.PathLike[str] | None, fonts: FontLibrary) -> None:
        self._fonts = fonts
        self._photos = PictureFolder(folder, "background", read_picture)

    def scenery(self, rng: Chance, shape: Shape) -> np.ndarray:
        """Something busy: a photo if there are any."""
        if self._photos and rng.happens(0.85):
            return _random_crop(rng, self._photos.pick(rng), shape)
        if rng.happens(0.75):
            return self.patterned(rng, shape, strength=rng.uniform(0.5, 1))
        return colourise(clouds(rng, shape), any_colour(rng), any_colour(rng))

    def patterned(self, rng: Chance, shape: Shape, strength: float) -> np.ndarray:
        base = any_colour(rng)
        field = pattern(rng, shape, self._fonts)
        image = colourise(
            draped(rng, field) if rng.happens(0.4) else field, base, mix(base, any_colour(rng), strength)
        )
        return roughen(rng, image, rng.uniform(0.05, 0.4))

    def surface(self, rng: Chance, shape: Shape) -> np.ndarray:
        """Something that a sign could be made of."""
        base, kind = any_colour(rng), rng.random()
        if kind < 0.3:
            return solid(shape, base)
        if kind < 0.5:
            return colourise(smooth_field(rng, shape, 2, 2), base, mix(base, any_colour(rng), 0.5))
        if kind < 0.73:
            return roughen(rng, solid(shape, base), rng.log_uniform(0.04, 0.5))
        if kind < 0.87:
            return self.patterned(rng, shape, strength=rng.uniform(0.1, 0.8))
        reflection = rng.uniform(0.08, 0.35)  # glass and polished metal mirror the street
        return cv2.addWeighted(solid(shape, base), 1 - reflection, self.scenery(rng, shape), reflection, 0)


def _random_crop(rng: Chance, photo: np.ndarray, shape: Shape) -> np.ndarray:
    zoom = max(rng.log_uniform(0.35, 2.2), shape[0] / photo.shape[0], shape[1] / photo.shape[1])
    height, width = (max(1, int(side / zoom)) for side in shape)
    y, x = rng.randint(0, photo.shape[0] - height), rng.randint(0, photo.shape[1] - width)
    crop = cv2.resize(photo[y : y + height, x : x + width], shape[::-1])
    if rng.happens(0.6):
        crop = cv2.flip(crop, rng.choice((1, 1, 1, 0, -1)))
    if rng.happens(0.15):  # harder than nature, as in a print or a painting
        level = cv2.mean(crop)[1] + rng.uniform(-30, 30)
        crop = stretch(crop, level - rng.log_uniform(12, 70), level + rng.log_uniform(12, 70))
    if rng.happens(0.07):
        crop = cv2.bitwise_not(crop)
    return cv2.merge(rng.sample(cv2.split(crop), 3)) if rng.happens(0.25) else crop
