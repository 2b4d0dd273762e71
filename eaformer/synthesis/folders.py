"""The user's pictures that scenes are made from."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from cachetools import LRUCache

from ..errors import InputError
from ..images.pictures import find_pictures
from .chance import Chance

_LONGEST_SIDE = 1024
_CACHE_BYTES = 2**30
_pictures: LRUCache[tuple[str, Path], np.ndarray] = LRUCache(_CACHE_BYTES, getsizeof=lambda p: p.nbytes)


class PictureFolder:
    """Pictures that are read when first drawn. Without a folder it is empty, and false."""

    def __init__(
        self, folder: str | os.PathLike[str] | None, role: str, read: Callable[[Path], np.ndarray]
    ) -> None:
        self._role, self._read = role, read
        self._paths: list[Path] = []
        if folder is not None:
            if not Path(folder).is_dir():
                raise InputError(f"The {role} folder {folder} does not exist.")
            self._paths = sorted(find_pictures(Path(folder).absolute()))
            if not self._paths:
                raise InputError(f"The {role} folder {folder} holds no pictures.")

    def __bool__(self) -> bool:
        return bool(self._paths)

    def pick(self, rng: Chance) -> np.ndarray:
        path = rng.choice(self._paths)
        picture = _pictures.get((self._role, path))
        if picture is None:
            picture = self._read(path)
            shrink = _LONGEST_SIDE / max(picture.shape[:2])
            if shrink < 1:
                size = [math.ceil(side * shrink) for side in picture.shape[1::-1]]
                picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            _pictures[self._role, path] = picture
        return picture
