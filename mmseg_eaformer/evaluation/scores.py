"""The scores of a set in which some pictures have masks and others only polygons."""

from collections.abc import Sequence

from .mask_scores import MaskCounts, mask_scores
from .polygon_scores import PolygonCounts, polygon_scores

Counts = MaskCounts | PolygonCounts


def scores(pictures: Sequence[Counts]) -> dict[str, float]:
    """Each kind of label gives its own scores, in percent. A kind that no picture has gives none."""
    masks = [counts for counts in pictures if isinstance(counts, MaskCounts)]
    polygons = [counts for counts in pictures if isinstance(counts, PolygonCounts)]
    return (mask_scores(masks) if masks else {}) | (polygon_scores(polygons) if polygons else {})
