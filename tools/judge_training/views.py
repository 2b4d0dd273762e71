"""Whole pictures and parts of them, each with the area that its words cover."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eaformer import Predictor
from eaformer.images.pictures import find_pictures, read_picture
from eaformer.images.resizing import resized
from eaformer.labels.masks import BACKGROUND, IGNORE, TEXT
from eaformer.prediction.network import AREA
from eaformer.synthesis import SceneGenerator, sample_seed
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.datasets.survey import read_sample
from mmseg_eaformer.models.area_target import area_from_mask

# The most pictures taken from a split of each set.
_LABELLED = dict(
    signs=340, hindi=300, streets=460, icdar15=300, objects=940, textless=700, pages=110, drawn=160
)
_GENERATED = 1700
_GENERATED_SIZES = (
    (256, 256),
    (320, 448),
    (448, 320),
    (96, 320),
    (48, 192),
    (128, 128),
    (480, 640),
    (672, 896),
)
_POSTERS = 400
_SURE_OF_WORD, _SURE_OF_NONE = 2.5, -2.5  # log-odds of the area


class Labelled(NamedTuple):
    rgb: np.ndarray
    area: np.ndarray  # 1 on words, 255 where unknown


def _some(items: list, count: float, random: np.random.Generator) -> list:
    return [items[index] for index in random.permutation(len(items))[: math.ceil(count)]]


def _part(whole: Labelled, random: np.random.Generator) -> Labelled:
    """A small window of any shape, so that the judge also knows crops and strips."""
    shape = np.array(whole.area.shape)
    size = np.maximum(shape * np.exp(random.uniform(np.log(0.08), np.log(0.5), 2)), 16).astype(int)
    words = np.argwhere(whole.area[::8, ::8] == TEXT) * 8
    centre = random.choice(words) if len(words) and random.random() < 0.6 else random.integers(shape)
    top, left = (centre - size // 2).clip(0, np.maximum(shape - size, 0))
    rgb, area = (layer[top : top + size[0], left : left + size[1]] for layer in whole)
    return Labelled(np.ascontiguousarray(rgb), area)


def labelled(data: Path, split: str, random: np.random.Generator, share: float = 1) -> Iterator[Labelled]:
    for name, count in _LABELLED.items():
        dataset = TextFolderDataset(data / name, split)
        for index in _some(list(range(len(dataset))), count * share, random):
            rgb, targets = read_sample(dataset, dataset.get_data_info(index)["labelled_picture"])
            area = (
                targets["gt_area_map"] if "gt_area_map" in targets else area_from_mask(targets["gt_seg_map"])
            )
            yield (whole := Labelled(rgb, area))
            if random.random() < 0.4:
                yield _part(whole, random)


def generated(data: Path, seed: int, share: float = 1) -> Iterator[Labelled]:
    for number, size in enumerate(_GENERATED_SIZES):
        generator = SceneGenerator(
            size, data / "mined/backgrounds", ["system", data / "fonts"], data / "drawings"
        )
        for index in range(math.ceil(share * _GENERATED / len(_GENERATED_SIZES))):
            scene = generator.generate(sample_seed(seed + number, index), with_regions=False)
            yield Labelled(scene.image, area_from_mask(scene.mask))


def model_labelled(
    data: Path, predictor: Predictor, random: np.random.Generator, share: float = 1
) -> Iterator[Labelled]:
    """On a poster, what looks like a word nearly always is one."""
    for path in _some(find_pictures(data / "unlabelled/posters"), _POSTERS * share, random):
        rgb = read_picture(path)
        odds = resized(predictor.logits(rgb).hints[..., AREA], rgb.shape)
        area = np.select([odds > _SURE_OF_WORD, odds < _SURE_OF_NONE], [TEXT, BACKGROUND], IGNORE)
        yield Labelled(rgb, area.astype(np.uint8))
