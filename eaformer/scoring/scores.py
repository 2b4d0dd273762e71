"""The scores of a set in which some pictures have masks and others only polygons."""

from collections.abc import Sequence

from .mask_scores import MaskCounts, harmonic_mean, mask_scores, percent
from .polygon_scores import PolygonCounts, polygon_scores

Counts = MaskCounts | PolygonCounts


def scores(pictures: Sequence[Counts]) -> dict[str, float]:
    """Each kind of label gives its own scores, in percent. A kind that no picture has gives none."""
    masks = [counts for counts in pictures if isinstance(counts, MaskCounts)]
    polygons = [counts for counts in pictures if isinstance(counts, PolygonCounts)]
    return (mask_scores(masks) if masks else {}) | (polygon_scores(polygons) if polygons else {})


def picture_score(counts: Counts) -> tuple[str, float]:
    """The name and value of the score by which pictures are ranked. Having no error at all gives 100."""
    if isinstance(counts, MaskCounts):
        return "fgIoU", percent(counts.both, counts.either) if counts.either else 100.0
    precision = percent(counts.predicted_near_polygons, counts.predicted) if counts.predicted else 100.0
    recall = percent(counts.words_found, counts.words) if counts.words else 100.0
    return "PolygonFscore", harmonic_mean(precision, recall)
