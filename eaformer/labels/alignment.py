"""Fitting labels to their picture, whose EXIF rotation they may or may not follow."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..images.orientation import UPRIGHT, as_displayed, points_as_displayed, swaps_axes
from .label_formats import to_labels
from .masks import read_mask_file
from .pairing import LabelledPicture
from .regions import PictureRegions, Region

LABEL_ORIENTATIONS = ("displayed", "stored")

_OVERHANG = 0.02  # polygons often stick out of the picture a little


@dataclass(frozen=True)
class Frame:
    """A picture's geometry."""

    path: Path
    shape: tuple[int, int]  # displayed height and width
    orientation: int = UPRIGHT

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        """The size of labels that follow the displayed pixels, and of those that follow the stored ones."""
        if self.orientation == UPRIGHT:
            return {"displayed": self.shape}
        height, width = self.shape
        return {
            "displayed": self.shape,
            "stored": (width, height) if swaps_axes(self.orientation) else self.shape,
        }

    def require_displayed_size(self, shape: tuple[int, ...], path: Path) -> None:
        _fitting_shape(shape, replace(self, orientation=UPRIGHT), path)


def read_labels(
    picture: LabelledPicture, frame: Frame, label_format: str | None, label_orientation: str | None = None
) -> tuple[np.ndarray | None, tuple[Region, ...] | None]:
    """A picture's mask and regions as displayed. ``label_orientation`` decides where the sizes do not."""
    labels = None
    if picture.mask is not None:
        assert label_format is not None
        mask = read_mask_file(picture.mask)
        labels = to_labels(mask, label_format, picture.mask)
        fitting = _fitting_shape(labels.shape[:2], frame, picture.mask)
        if len(fitting) == 1 or np.ptp(labels) > 0:  # a blank mask is the same either way
            preferred = "displayed" if mask.turned else label_orientation
            label_orientation = _choose(fitting, preferred, frame, picture.mask)
            if label_orientation == "stored":
                labels = as_displayed(labels, frame.orientation)
    if picture.polygons is None:
        return labels, None
    return labels, _align_regions(picture.polygons, frame, label_orientation)


def _align_regions(polygons: PictureRegions, frame: Frame, preferred: str | None) -> tuple[Region, ...]:
    if not polygons.regions:
        return ()
    if polygons.shape:
        fitting = _fitting_shape(polygons.shape, frame, polygons.path)
    else:
        reach = np.concatenate([region.points for region in polygons.regions]).max(axis=0)[::-1]
        fitting = [
            name for name, shape in frame.shapes.items() if all(reach <= np.multiply(shape, 1 + _OVERHANG))
        ]
    regions = polygons.regions
    if _choose(fitting or list(frame.shapes), preferred, frame, polygons.path) == "stored":
        regions = tuple(
            replace(region, points=points_as_displayed(region.points, frame.orientation, frame.shape))
            for region in regions
        )
    for region in regions:
        corner, far_corner = region.points.min(axis=0), region.points.max(axis=0)
        if any(corner > frame.shape[::-1]) or any(far_corner < 0):
            raise InputError(
                f"{polygons.path} has a polygon at x={corner[0]:g}, y={corner[1]:g}, outside {frame.path}, "
                f"which is {_size(frame.shape)}. Was the picture resized after it was labelled?"
            )
    return regions


def _fitting_shape(shape: tuple[int, ...], frame: Frame, label_path: Path) -> list[str]:
    if fitting := [name for name, expected in frame.shapes.items() if expected == shape]:
        return fitting
    raise InputError(
        f"{label_path} is for {_size(shape)}, but {frame.path} is {_size(frame.shape)}. "
        "Expected the same size."
    )


def _choose(fitting: list[str], preferred: str | None, frame: Frame, label_path: Path) -> str:
    if len(fitting) == 1:
        return fitting[0]
    if preferred:
        return preferred
    raise InputError(
        f"{frame.path} has an EXIF rotation, and the sizes cannot tell whether {label_path} follows its "
        "displayed or its stored pixels. Say 'displayed' or 'stored' with label_orientation= in a config, "
        "or --label-orientation on the command line."
    )


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]} pixels"
