"""The regions of given pictures, from polygon files in any format that we read."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..files import PathLike, real_path
from .alignment import align_regions, read_frame
from .layout import find_labels, list_labels, splits_of, yolo_backgrounds
from .pairing import Label, pair, raise_problems
from .regions import PictureRegions, Region


def find_regions(
    source: PathLike, pictures: Sequence[Path], label_orientation: str | None = None
) -> dict[Path, tuple[Region, ...]]:
    """Each picture's regions, illegible ones included, in its pixels as displayed.

    ``source`` is a polygon file, a folder of them, or a data set's folder. A picture that no file describes
    is left out, and so is one that cannot be read. A faulty polygon file raises ``InputError``.
    """
    in_set, labels = _read_source(Path(source))
    described = {path: in_set[real_path(path)] for path in pictures if real_path(path) in in_set}
    described |= _by_name([path for path in pictures if path not in described], labels)
    regions, problems = {}, []
    for path, polygons in described.items():
        if polygons is None:
            continue
        try:
            frame = read_frame(path)
        except InputError:
            continue  # the caller names it when it comes to read the pixels
        try:
            regions[path] = align_regions(polygons, frame, label_orientation)
        except InputError as error:
            problems.append(str(error))
    raise_problems(problems)
    return regions


def _read_source(source: Path) -> tuple[dict[Path, PictureRegions | None], list[Label]]:
    """The regions of the source's own pictures, by real path, and all of its labels."""
    in_set: dict[Path, PictureRegions | None] = {}
    labels = []
    for split in splits_of(source):
        found = list_labels(find_labels(source, split))
        pairing = pair(found.pictures, [], found.polygons)
        raise_problems(pairing.problems)
        in_set |= {real_path(picture.path): picture.polygons for picture in pairing.labelled}
        in_set |= {real_path(path): None for path in pairing.unlabelled}
        prefix = f"{split}/" if split else ""
        labels += [replace(label, name=prefix + label.name) for label in found.polygons]
    if not labels:
        raise InputError(f"{source} holds no polygon files.")
    return in_set, labels


def _by_name(pictures: Sequence[Path], labels: list[Label]) -> dict[Path, PictureRegions | None]:
    """For pictures that lie elsewhere, named from the folder that holds them all."""
    if not pictures:
        return {}
    whole = {path: real_path(path.parent) / path.name for path in pictures}
    folder = os.path.commonpath([path.parent for path in whole.values()])
    named = {whole[path].relative_to(folder).as_posix(): path for path in pictures}
    pairing = pair(named, [], labels + yolo_backgrounds(named, [], labels))
    raise_problems(pairing.problems)
    return {picture.path: picture.polygons for picture in pairing.labelled}
