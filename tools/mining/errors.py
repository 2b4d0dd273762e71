"""Crops round a model's missed words and false marks."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eaformer.images.morphology import dilate
from eaformer.images.resizing import rescaled
from eaformer.labels.regions import Region, fill_regions, make_region
from eaformer.prediction.network import Logits
from eaformer.prediction.verdict import Groups
from eaformer.scoring.polygon_scores import is_found

_SIDE = 336  # of a crop; training's own crops of 256 then nearly always hold the error
_LARGEST_ERROR = 160  # pixels; a larger one was made by a coarse pass, so it is shown shrunk
_LEAST_MARK, _LEAST_WORD = 40, 7  # pixels of ink; pixels of height
_NEAR = 5  # pixels from a polygon
_STRAY_SHARE = 0.9  # of a group's ink; the rest of a word's own group is most often its punctuation
_MOST_A_PICTURE = 2  # of each kind, so that no one picture weighs much


def _area(region: Region) -> float:
    return cv2.contourArea(region.points)


def missed_words(regions: Sequence[Region], logits: Logits) -> list[Region]:
    ink = logits.strokes > 0
    legible = (r for r in regions if not r.ignored and min(cv2.minAreaRect(r.points)[1]) >= _LEAST_WORD)
    return sorted((word for word in legible if not is_found(word, ink)), key=_area)[-_MOST_A_PICTURE:]


def false_marks(regions: Sequence[Region], logits: Logits) -> list[Region]:
    """Boxes round the groups of strokes that lie away from every polygon."""
    near = dilate(fill_regions(np.zeros(logits.strokes.shape, np.uint8), regions, 1).view(bool), _NEAR)
    rows, columns = np.nonzero(logits.strokes > 0)
    owners = Groups(logits).numbers[rows // 2, columns // 2]
    ink, stray = np.bincount(owners), np.bincount(owners, ~near[rows, columns])
    numbers = np.flatnonzero((stray >= _LEAST_MARK) & (stray > _STRAY_SHARE * ink))
    marks = (np.column_stack([columns, rows])[owners == number] for number in numbers)
    return sorted((make_region([m.min(axis=0), m.max(axis=0)]) for m in marks), key=_area)[-_MOST_A_PICTURE:]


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
