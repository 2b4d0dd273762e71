"""The data sets on disk that a config reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mmengine import Config, DefaultScope
from mmseg.registry import DATASETS

from eaformer.errors import InputError
from eaformer.labels.layout import SPLIT_NAMES, Contents
from eaformer.labels.pairing import Label
from eaformer.labels.reader import LabelReader

from .base import TextDataset


def sets_in_config(path: Path, options: dict, splits: Sequence[str] = tuple(SPLIT_NAMES)) -> list[dict]:
    """The settings of each set that these splits' loaders read, once, with ``options`` applied."""
    if not path.is_file():
        raise InputError(f"There is no config file {path}.")
    config, sets = Config.fromfile(path), []
    for split in splits:
        for settings in _sets_on_disk(config.get(f"{split}_dataloader") or {}):
            if settings | options not in sets:
                sets.append(settings | options)
    if not sets:
        raise InputError(f"{path} reads none of this package's data sets from disk for {', '.join(splits)}.")
    return sets


def open_set(settings: dict) -> TextDataset:
    """A data set of which nothing has been read yet."""
    with DefaultScope.overwrite_default_scope("mmseg"):
        return DATASETS.build({**settings, "pipeline": [], "lazy_init": True})


def labels_in_config(path: Path, split: str, options: dict) -> tuple[Contents, LabelReader]:
    """The labels that ``<split>_dataloader`` reads, and how to read them."""
    settings, *more = sets_in_config(path, options, [split])
    if more:
        raise InputError(f"{path} joins several data sets in {split}_dataloader. Score one at a time.")
    dataset = open_set(settings)
    pairing = dataset.sound_pairing()
    pictures = pairing.labelled
    if (indices := settings.get("indices")) is not None:
        pictures = pictures[:indices] if isinstance(indices, int) else [pictures[index] for index in indices]
    contents = Contents(
        pictures={one.name.removesuffix(one.path.suffix) + one.path.suffix: one.path for one in pictures},
        masks=[Label(one.name, one.mask) for one in pictures if one.mask],
        polygons=[Label(one.name, one.polygons.path, one.polygons) for one in pictures if one.polygons],
        masks_of_other_splits=dataset.masks_of_other_splits(),
        notes=pairing.notes,
    )
    return contents, dataset.reader


def _sets_on_disk(settings: dict) -> Iterator[dict]:
    for part in settings.get("datasets", [settings["dataset"]] if "dataset" in settings else []):
        yield from _sets_on_disk(part)
    kind = DATASETS.get(settings["type"]) if isinstance(settings.get("type"), str) else settings.get("type")
    if isinstance(kind, type) and issubclass(kind, TextDataset):
        yield {key: value for key, value in settings.items() if key != "pipeline"}
