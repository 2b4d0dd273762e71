"""The loaders that stand in for mmseg's in a text data set's pipeline.

Configs name the stock loaders, because mmseg's inference tools look for those exact names. But the stock ones
read other pixels than prediction does, and take the 255 of a 0/255 mask for "ignore".
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import LoadAnnotations, LoadImageFromFile, TestTimeAug
from mmseg.datasets.transforms import PackSegInputs

from eaformer.images.orientation import UPRIGHT
from eaformer.images.pictures import read_picture_and_orientation
from eaformer.labels.alignment import Frame
from eaformer.labels.pairing import LabelledPicture

from .cache import DecodedCache

Fields = dict[str, Any]
Step = Callable[[Fields], Any]

# What TextSegMetric needs to name its output files and to score against polygons.
_EXTRA_META_KEYS = ("sample_name", "ori_regions")


@dataclass(frozen=True)
class LoadPicture:
    """Adds ``img`` (BGR, as displayed), ``img_shape``, ``ori_shape`` and ``exif_orientation``."""

    cache: DecodedCache
    to_float32: bool = False

    def __call__(self, results: Fields) -> Fields:
        path = results["img_path"]
        results.update(self.cache.get(("picture", path), lambda: self._decode(path)))
        if self.to_float32:
            results["img"] = results["img"].astype(np.float32)
        return results

    @staticmethod
    def _decode(path: str) -> Fields:
        pixels, orientation = read_picture_and_orientation(path)
        cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR, dst=pixels)
        shape = pixels.shape[:2]
        return dict(img=pixels, img_shape=shape, ori_shape=shape, exif_orientation=orientation)


@dataclass(frozen=True)
class LoadLabels:
    """Adds a data set's targets, at the picture's original size even after ``Resize``."""

    cache: DecodedCache
    read_targets: Callable[[LabelledPicture, Frame], Fields]

    def __call__(self, results: Fields) -> Fields:
        path = results["img_path"]
        frame = Frame(Path(path), tuple(results["ori_shape"]), results.get("exif_orientation", UPRIGHT))
        targets = self.cache.get(
            ("labels", path), lambda: self.read_targets(results["labelled_picture"], frame)
        )
        results.update(targets)
        maps = [key for key, value in targets.items() if isinstance(value, np.ndarray)]
        results["seg_fields"] = [*results.get("seg_fields", ()), *maps]
        return results


def with_own_loaders(step: Any, labels: LoadLabels) -> Step:
    """A built pipeline step, or its stand-in. The step itself is not changed."""
    if type(step) is LoadImageFromFile:
        return LoadPicture(labels.cache, step.to_float32)
    if isinstance(step, LoadAnnotations):
        return labels
    if isinstance(step, PackSegInputs):
        packing = copy.copy(step)
        packing.meta_keys = (*packing.meta_keys, *_EXTRA_META_KEYS)
        return packing
    if isinstance(step, TestTimeAug):
        augmentation = copy.copy(step)
        augmentation.subroutines = [copy.copy(branch) for branch in step.subroutines]
        for branch in augmentation.subroutines:
            branch.transforms = [with_own_loaders(inner, labels) for inner in branch.transforms]
        return augmentation
    return step
