"""``--within`` for a folder of polygon files."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..images.pages import Page
from ..labels.alignment import align_regions
from ..labels.layout import find_labels, list_polygons, yolo_backgrounds
from ..labels.regions import PictureRegions, fill_regions
from .companions import Companions, frame_of, orientation_followed, pages_by_name
from .naming import Job
from .tasks import Task
from .within import Part


class WithinPolygons:
    def __init__(self, source: Path, jobs: Sequence[Job], label_orientation: str | None) -> None:
        if (polygons := find_labels(source).polygons) is None:
            polygons = source  # such as our own results, in a folder named masks
        pages = pages_by_name(jobs)
        folder = Path(os.path.commonpath([job.source.parent for job in jobs])) if jobs else None
        labels = list_polygons(polygons.absolute(), pages, folder)
        if not labels:
            raise InputError(f"{source} holds no polygon files.")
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
