"""Finding pictures of the same thing: copies, crops, and second shots of one sign."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

SIDE = 400  # pictures are compared at this size
CANDIDATES = 3  # matching keypoints is slow, so only the pictures nearest in colour or layout are tried
SAME_LAYOUT = 0.97  # correlation of thumbnails; finds copies that are too smooth to have keypoints
KEYPOINTS = 300
LOWE_RATIO = 0.8
FEWEST_INLIERS = 25


class Fingerprint:
    def __init__(self, path: Path) -> None:
        self.path = path
        with Image.open(path) as image:
            image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=1)
            rgb = np.asarray(image.convert("RGB"))
        self._grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        thumbnail = cv2.resize(self._grey, (24, 24), interpolation=cv2.INTER_AREA).astype(np.float32)
        # Without the blur taken off, any two landscapes with a sky would correlate.
        self.layout = _unit(thumbnail - cv2.GaussianBlur(thumbnail, (0, 0), 2))
        self.colours = _unit(np.sqrt(cv2.calcHist([rgb], [0, 1, 2], None, [8] * 3, [0, 256] * 3)))

    @cached_property
    def keypoints(self) -> tuple[np.ndarray, np.ndarray]:
        """ORB's positions and descriptors."""
        points, descriptors = cv2.ORB.create(KEYPOINTS).detectAndCompute(self._grey, None)
        return np.array([point.pt for point in points], np.float32), descriptors

    def shows_the_same_as(self, other: "Fingerprint") -> bool:
        return self.layout @ other.layout > SAME_LAYOUT or self._count_inliers(other) >= FEWEST_INLIERS

    def _count_inliers(self, other: "Fingerprint") -> int:
        (points, descriptors), (other_points, other_descriptors) = self.keypoints, other.keypoints
        if min(len(points), len(other_points)) < FEWEST_INLIERS:
            return 0
        nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(descriptors, other_descriptors, k=2)
        # One match a keypoint, since many to a single one would fit a degenerate homography.
        matches = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < LOWE_RATIO * b.distance}
        if len(matches) < FEWEST_INLIERS:
            return 0
        pairs = points[list(matches.values())], other_points[list(matches)]
        return int(np.sum(cv2.findHomography(*pairs, cv2.RANSAC, 4)[1]))


def find_duplicates(
    pictures: Sequence[Fingerprint], others: Sequence[Fingerprint]
) -> Iterator[tuple[Path, Path]]:
    """Pairs of one of the pictures and one of the others. Both may be the same list."""
    if not others:
        return
    layouts, colours = np.stack([x.layout for x in others]), np.stack([x.colours for x in others])
    count = CANDIDATES + (pictures is others)  # a picture is nearest to itself
    for picture in pictures:
        nearest = np.argsort([layouts @ picture.layout, colours @ picture.colours])[:, -count:]
        for other in (others[index] for index in np.unique(nearest).tolist()):
            if other is not picture and picture.shows_the_same_as(other):
                yield picture.path, other.path


def _unit(values: np.ndarray) -> np.ndarray:
    return values.ravel() / max(float(np.linalg.norm(values)), 1e-6)
