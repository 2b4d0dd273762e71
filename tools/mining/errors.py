"""Crops round a model's missed words and false marks."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eaformer.images.morphology import dilate
from eaformer.images.resizing import rescaled
from eaformer.labels.regions import Region, fill_regions
from eaformer.scoring.polygon_scores import is_found

from .sightings import BELIEVED, REJECTED, Sighting, outlines

_SIDE = 336  # of a crop; training's own crops of 256 then nearly always hold the error
_LARGEST_ERROR = 160  # pixels; a larger one was made by a coarse pass, so it is shown shrunk
_LEAST_MARK, _LEAST_WORD = 60, 7  # square pixels; pixels of height
_MOST_A_PICTURE = 2  # of each kind, so that no one picture weighs much


def _area(region: Region) -> float:
    return cv2.contourArea(region.points)


def with_unlabelled_text_ignored(regions: Sequence[Region], seen: Sighting) -> list[Region]:
    """Sets leave small print and watermarks unlabelled. Mining those would teach the model to miss them."""
    unlabelled = (seen.strokes > 0) & (seen.belief > BELIEVED) & ~_near(regions, seen)
    return [*regions, *outlines(dilate(unlabelled, 3), ignored=True)]


def _near(regions: Sequence[Region], seen: Sighting) -> np.ndarray:
    return dilate(fill_regions(np.zeros(seen.area.shape, np.uint8), regions, 1).view(bool), 6)


def missed_words(regions: Sequence[Region], seen: Sighting) -> list[Region]:
    ink = seen.strokes > 0
    legible = (r for r in regions if not r.ignored and min(cv2.minAreaRect(r.points)[1]) >= _LEAST_WORD)
    return sorted((word for word in legible if not is_found(word, ink)), key=_area)[-_MOST_A_PICTURE:]


def false_marks(regions: Sequence[Region], seen: Sighting) -> list[Region]:
    stray = (seen.strokes > 0) & (seen.belief < REJECTED) & ~_near(regions, seen)
    marks = (mark for mark in outlines(dilate(stray, 1), ignored=False) if _area(mark) >= _LEAST_MARK)
    return sorted(marks, key=_area)[-_MOST_A_PICTURE:]


def crops_round(
    errors: Sequence[Region], rgb: np.ndarray, regions: Sequence[Region]
) -> Iterator[tuple[np.ndarray, list[Region]]]:
    centres: list[np.ndarray] = []
    for error in errors:
        low, high = error.points.min(axis=0), error.points.max(axis=0)
        centre = (low + high) / 2
        if any(abs(centre - earlier).max() < _SIDE / 3 for earlier in centres):
            continue
        centres.append(centre)
        scale = min(1.0, _LARGEST_ERROR / float((high - low).max()))
        picture = rescaled(rgb, scale)
        room = np.maximum(np.array(picture.shape[1::-1]) - _SIDE, 0)
        corner = (centre * scale - _SIDE / 2).clip(0, room).astype(int)
        crop = picture[corner[1] :, corner[0] :][:_SIDE, :_SIDE]
        moved = (Region(r.points * scale - corner.astype(np.float32), r.text, r.ignored) for r in regions)
        yield crop, [r for r in moved if (r.points.max(0) > 0).all() and (r.points.min(0) < _SIDE).all()]
