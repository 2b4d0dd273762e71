"""Training targets from polygons."""

from collections.abc import Sequence

import cv2
import numpy as np

from eaformer.labels.masks import IGNORE
from eaformer.labels.regions import Region, fill_regions

_MARGIN_SHARE = 0.1  # of a region's thickness
_LEAST_MARGIN = 3


def background_only_map(regions: Sequence[Region], shape: tuple[int, int]) -> np.ndarray:
    """What polygons tell about strokes: there are none outside, beyond a margin where letters poke out."""
    labels = fill_regions(np.zeros(shape, np.uint8), regions, IGNORE)
    for region in regions:
        corners = region.corner_pixels
        # Unlike a bounding box's side, this also holds for a curved line of text.
        thickness = 2 * cv2.contourArea(corners) / max(1, cv2.arcLength(corners, True))
        margin = max(_LEAST_MARGIN, round(_MARGIN_SHARE * min(thickness, *shape)))
        cv2.polylines(labels, region.outlines, True, (IGNORE,), thickness=2 * margin)
    return labels
