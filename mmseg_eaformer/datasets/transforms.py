"""Augmentation that keeps masks exact, resizing for tests, and packing with edges and area targets."""

import math
from typing import Any

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.structures import PixelData
from mmseg.datasets import PackSegInputs
from mmseg.registry import TRANSFORMS

from eaformer.labels.masks import IGNORE, TEXT
from eaformer.prediction.network import CANNY_THRESHOLDS

from ..models.area_target import area_from_mask
from ..models.canny import canny_of_picture

# These draw from numpy's global generator, which is the one that mmengine seeds in each worker.
random = np.random


def _log_uniform(low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _warp(source: np.ndarray, matrix: np.ndarray, size: tuple[int, int], shrink: int) -> np.ndarray:
    """Interpolating at a finer grid and then averaging keeps thin strokes when a picture shrinks."""
    finer = matrix * shrink
    finer[:, 2] += (shrink - 1) / 2
    fine = cv2.warpAffine(
        source, finer, (size[0] * shrink, size[1] * shrink), borderMode=cv2.BORDER_REPLICATE
    )
    return fine if shrink == 1 else cv2.resize(fine, size, interpolation=cv2.INTER_AREA)


@TRANSFORMS.register_module()
class RandomScaledCrop(BaseTransform):
    """Scale, turn and crop in one step, whose cost does not depend on the picture's size.

    Masks are interpolated and then thresholded: the nearest pixel would leave their outlines jagged.

    Args:
        crop_size: Height and width. A picture that is smaller after scaling gives a smaller crop.
        scale_range: Relative to the picture's own size.
        max_turn: In degrees, for half of the crops. Corners that leave the picture are ignored.
        text_share: How often the crop is placed over a pixel of text, not just anywhere.
        max_stretch: Width and height scale differently, by up to this ratio.
        sideways_prob: How often a quarter turn is added, which swaps the crop's sides.
        by_word: Each word, and not each pixel of text, is as likely to be the one that a crop is placed over.
    """

    def __init__(
        self,
        crop_size: tuple[int, int],
        scale_range: tuple[float, float] = (0.5, 2.0),
        max_turn: float = 0.0,
        text_share: float = 0.5,
        max_stretch: float = 1.0,
        sideways_prob: float = 0.0,
        by_word: bool = False,
    ) -> None:
        self.crop_size, self.scale_range = crop_size, scale_range
        self.max_turn, self.text_share = max_turn, text_share
        self.max_stretch, self.sideways_prob, self.by_word = max_stretch, sideways_prob, by_word

    def _centre(self, results: dict, reach: np.ndarray) -> np.ndarray:
        extent = np.array(results["img"].shape[1::-1])
        centre = random.uniform(reach, extent - reach)
        if random.rand() < self.text_share:
            text = results.get("gt_area_map", results["gt_seg_map"])[::4, ::4] == TEXT
            if self.by_word and text.any():
                count, words = cv2.connectedComponents(text.view(np.uint8))
                text = words == random.randint(1, count)
            rows, columns = np.nonzero(text)
            if len(rows):
                pick = random.randint(len(rows))
                centre = 4 * np.array([columns[pick], rows[pick]]) + random.uniform(-0.8, 0.8, 2) * reach
        return centre.clip(reach, np.maximum(extent - reach, reach)) - 0.5

    def transform(self, results: dict) -> dict:
        scale = _log_uniform(*self.scale_range)
        extent = results["img"].shape[1::-1]
        size = np.minimum(self.crop_size[::-1], np.maximum(np.multiply(extent, scale), 1)).astype(int)
        centre = self._centre(results, np.minimum(size / scale, extent) / 2)
        turn = random.uniform(-self.max_turn, self.max_turn) if random.rand() < 0.5 else 0
        matrix = cv2.getRotationMatrix2D(centre.tolist(), turn, scale)
        if self.max_stretch > 1:
            matrix[random.randint(2)] *= random.uniform(1, self.max_stretch)  # enlarging stays inside
        if self.sideways_prob and random.rand() < self.sideways_prob:
            matrix, size = matrix[::-1] * random.permutation([[1], [-1]]), size[::-1]
        matrix[:, 2] = (size - 1) / 2 - matrix[:, :2] @ centre
        if scale == 1 and not turn:  # a shift by part of a pixel would only blur
            matrix[:, 2] = matrix[:, 2].round()
        width, height = size.tolist()
        shrink = max(round(1 / scale), 1)

        results["img"] = _warp(results["img"], matrix, (width, height), shrink)
        for key in results["seg_fields"]:
            labels = results[key]
            text = _warp((labels == TEXT).view(np.uint8) * 255, matrix, (width, height), shrink)
            results[key] = (text > 127).view(np.uint8)
            if turn or labels.max() == IGNORE:
                nearest = cv2.warpAffine(
                    labels, matrix, (width, height), flags=cv2.INTER_NEAREST, borderValue=(IGNORE,)
                )
                results[key] |= (nearest == IGNORE).view(np.uint8) * IGNORE
        results["img_shape"] = height, width
        return results


@TRANSFORMS.register_module()
class RandomShowThrough(BaseTransform):
    """Darken a page with a blurred mirror image of its text, as ink shows through from the back."""

    def __init__(self, prob: float = 0.3) -> None:
        self.prob = prob

    def transform(self, results: dict) -> dict:
        text = results["gt_seg_map"] == TEXT
        if random.rand() >= self.prob or text.all() or not text.any():
            return results
        image = results["img"]
        ink, paper = (np.array(cv2.mean(image, part.view(np.uint8))[:3]) for part in (text, ~text))
        # A letter's address, or a cross-written sheet, shows through at a right angle.
        mirrored = text.T if text.shape[0] == text.shape[1] and random.rand() < 0.25 else text[:, ::-1]
        back = np.roll(mirrored, random.randint(text.shape), axis=(0, 1)).astype(np.float32)
        back = cv2.GaussianBlur(back, (0, 0), _log_uniform(0.6, 3)) * random.uniform(0.2, 0.75) * ~text
        # Ink soaks through unevenly, and some of its colours more than others.
        soaking = random.uniform(random.uniform(0.2, 1), 1, random.randint(3, 40, 2)).astype(np.float32)
        back *= cv2.resize(soaking, text.shape[::-1])
        stain = ((ink - paper) * random.uniform(0.8, 1, 3)).astype(np.float32)
        results["img"] = (image + back[..., None] * stain).clip(0, 255).astype(np.uint8)
        return results


@TRANSFORMS.register_module()
class RandomLook(BaseTransform):
    """Change colour, contrast, sharpness and noise, and now and then swap dark for light."""

    def __init__(self, invert_prob: float = 0.1, max_blur: float = 1.2, max_boost: float = 1.0) -> None:
        self.invert_prob, self.max_blur, self.max_boost = invert_prob, max_blur, max_boost

    def transform(self, results: dict) -> dict:
        image = results["img"]
        if random.rand() < 0.2:
            image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.4, self.max_blur))
        if self.max_boost > 1 and random.rand() < 0.35:  # about the mean, so that faint ink is not burnt out
            boost = random.uniform(1, self.max_boost)
            image = cv2.addWeighted(image, boost, image, 0, float(image.mean()) * (1 - boost))
        saturation = 0 if random.rand() < 0.15 else random.uniform(0.6, 1.4)
        mixing = saturation * np.eye(3) + (1 - saturation) / 3
        image = cv2.transform(image, random.permutation(mixing) if random.rand() < 0.3 else mixing)

        levels = np.linspace(0, 1, 256)[:, None] ** _log_uniform(0.6, 1.7)
        contrast = _log_uniform(0.45, 1.1)
        levels = (levels * contrast + random.uniform(0, 1) * (1 - contrast)) * random.uniform(0.88, 1.05, 3)
        if random.rand() < self.invert_prob:
            levels = 1 - levels
        image = cv2.LUT(image, (255 * levels).clip(0, 255).round().astype(np.uint8)[None])

        if random.rand() < 0.2:
            amplitude = random.randint(2, 10)
            noise = random.randint(-amplitude, amplitude + 1, (*image.shape[:2], 1), np.int16)
            image = (image + noise).clip(0, 255).astype(np.uint8)
        if random.rand() < 0.2:
            jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, random.randint(35, 95)])[1]
            image = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        results["img"] = image
        return results


@TRANSFORMS.register_module()
class ResizeToArea(BaseTransform):
    """Give a test picture about ``side`` squared pixels, in its own proportions. The labels keep their size.

    As in TexRNet's tests, each side is then rounded down to a multiple of ``stride``, plus one.
    """

    def __init__(self, side: int, stride: int = 32) -> None:
        self.side, self.stride = side, stride

    def transform(self, results: dict) -> dict:
        shape = results["img"].shape[:2]
        scale = math.sqrt(self.side**2 / math.prod(shape))
        height, width = (int(length * scale) // self.stride * self.stride + 1 for length in shape)
        results["img"] = cv2.resize(results["img"], (width, height))
        results["img_shape"], results["scale_factor"] = (height, width), (width / shape[1], height / shape[0])
        return results


@TRANSFORMS.register_module()
class PackTextInputs(PackSegInputs):
    """``PackSegInputs``, plus what ``EAFormer`` would otherwise derive while a GPU waits.

    Args:
        area: Add ``gt_area``, from polygons if there are any, else from the augmented mask.
        canny: Add ``canny_edges`` with these thresholds. A model that has others finds its own edges.
    """

    def __init__(
        self,
        *args: Any,
        area: bool = True,
        canny: tuple[float, float] | None = CANNY_THRESHOLDS,
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        self.area, self.canny = area, canny

    def transform(self, results: dict) -> dict:
        packed = super().transform(results)
        sample, picture = packed["data_samples"], results["img"]
        if self.area and "gt_seg_map" in results:
            mask = results["gt_seg_map"]
            area = results["gt_area_map"] if "gt_area_map" in results else area_from_mask(mask)
            sample.gt_area = PixelData(data=torch.from_numpy(area[None].copy()))
        if self.canny is not None and picture.dtype == np.uint8 and picture.shape[2:] == (3,):
            edges = torch.from_numpy(canny_of_picture(picture, *self.canny)[None])
            sample.canny_edges = PixelData(data=edges, metainfo=dict(thresholds=tuple(self.canny)))
        return packed
