"""Targets for ``SubpixelHead``'s two hints: what letters change, and the cores of words."""

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.structures import PixelData
from mmseg.registry import TRANSFORMS

from eaformer.labels.masks import IGNORE, TEXT
from eaformer.labels.regions import Region, fill_regions
from eaformer.prediction.network import HINT_STRIDE

from ..models.subpixel_head import HINTS
from .transforms import PackTextInputs

_SHRINK = 0.25  # of a word's height, on every side


def cores_of_words(word_ids: np.ndarray) -> np.ndarray:
    """(H, W) with each word's number on its region, and 0 elsewhere -> uint8 with 1 on the shrunken words."""
    numbers, square = word_ids.astype(np.uint16), np.ones((3, 3), np.uint8)
    inner = (cv2.morphologyEx(numbers, cv2.MORPH_GRADIENT, square) == 0) & (numbers > 0)
    depth = cv2.distanceTransform(inner.view(np.uint8), cv2.DIST_L2, 3).clip(max=max(numbers.shape)) + 0.5
    half_heights = np.zeros(int(numbers.max()) + 1, np.float32)
    np.maximum.at(half_heights, numbers[inner], depth[inner])
    return (inner & (depth > 2 * _SHRINK * half_heights[numbers])).view(np.uint8)


def _height(word: Region) -> float:
    return min(cv2.minAreaRect(word.points)[1])


@TRANSFORMS.register_module()
class AddWordCores(BaseTransform):
    """Adds ``gt_cores_map``, for a set whose polygons are single words. It goes before any crop."""

    def transform(self, results: dict) -> dict:
        regions = results["ori_regions"]
        cores = np.zeros(results["ori_shape"], np.uint8)
        for region in sorted(
            regions, key=lambda region: -_height(region)
        ):  # a wide rim would cut a neighbour
            fill_regions(cores, [region], TEXT)
            cv2.polylines(
                cores, [region.corner_pixels], True, (0,), max(int(2 * _SHRINK * _height(region)), 1)
            )
        results["gt_cores_map"] = fill_regions(cores, (r for r in regions if r.ignored), IGNORE)
        results["seg_fields"].append("gt_cores_map")
        return results


@TRANSFORMS.register_module()
class PackTextHints(PackTextInputs):
    """``PackTextInputs`` plus ``gt_effects`` and ``gt_cores`` at half size, for samples that have them."""

    def transform(self, results: dict) -> dict:
        packed = super().transform(results)
        for name in HINTS:
            if (labels := results.get(f"gt_{name}_map")) is not None:
                halved = torch.from_numpy(_halved(labels))[None]
                packed["data_samples"].set_field(PixelData(data=halved), f"gt_{name}")
        return packed


def _halved(labels: np.ndarray) -> np.ndarray:
    """A block is text if half of it is, and ignored if any of it is."""
    height, width = (side // HINT_STRIDE for side in labels.shape)
    if not (height and width):
        return np.full((1, 1), IGNORE, np.uint8)
    whole = labels[: height * HINT_STRIDE, : width * HINT_STRIDE]
    text, ignored = (
        cv2.resize((whole == label).view(np.uint8) * 4, (width, height), interpolation=cv2.INTER_AREA)
        for label in (TEXT, IGNORE)
    )
    return np.where(ignored > 0, IGNORE, text >= 2).astype(np.uint8)
