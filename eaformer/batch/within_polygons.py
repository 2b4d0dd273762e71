"""``--within`` for a folder of polygon files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import real_path
from ..images.pages import Page
from ..labels.alignment import align_regions
from ..labels.layout import Layout, find_labels, list_labels, splits_of, yolo_backgrounds
from ..labels.pairing import Label, pair
from ..labels.regions import PictureRegions, fill_regions
from .companions import Companions, frame_of, orientation_followed, pages_by_name
from .naming import Job
from .tasks import Task
from .within import Part


class WithinPolygons:
    def __init__(self, source: Path, jobs: Sequence[Job], label_orientation: str | None) -> None:
        labels, names_in_set = _read_source(source)
        pages = {names_in_set.get(real_path(path), name): path for name, path in pages_by_name(jobs).items()}
        missing = f"{source} has no polygon file for it. To keep nothing, give one without shapes."
        self._companions = Companions(pages, [], labels + yolo_backgrounds(pages, [], labels), missing)
        self._orientation = label_orientation

    def _polygons(self, task: Task) -> PictureRegions:
        polygons = self._companions.of(task).polygons
        assert polygons is not None
        return polygons

    def settings(self, task: Task) -> object:
        polygons = self._polygons(task)
        rings = [ring.tolist() for region in polygons.regions for ring in (region.points, *region.contours)]
        return rings, polygons.shape, self._orientation

    def part(self, task: Task, page: Page) -> Part:
        polygons = self._polygons(task)
        orientation = orientation_followed(polygons.path, page, self._orientation)
        regions = align_regions(polygons, frame_of(task, page), orientation)
        return Part(fill_regions(np.zeros(page.rgb.shape[:2], np.uint8), regions, 1).view(bool))


def _read_source(source: Path) -> tuple[list[Label], dict[Path, str]]:
    """The labels, and if ``source`` is a data set, the names by which they know its pictures."""
    labels: list[Label] = []
    names: dict[Path, str] = {}
    for split in splits_of(source):
        layout, prefix = find_labels(source, split), f"{split}/" if split else ""
        # A folder that is named like a set's masks may hold our own words beside them.
        found = list_labels(layout if layout.polygons else Layout(source, None, polygons=layout.masks))
        # A label file may know its pictures by a folder's earlier name, which the set's own pairing allows.
        paired = {id(own.polygons): own.name for own in pair(found.pictures, [], found.polygons).labelled}
        labels += [
            replace(one, name=prefix + paired.get(id(one.polygons), one.name)) for one in found.polygons
        ]
        names |= {real_path(path): prefix + name for name, path in found.pictures.items()}
    if not labels:
        raise InputError(f"{source} holds no polygon files.")
    return labels, names
