"""Fitting labels to their picture, whose EXIF rotation they may or may not follow."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..images.decoding import decoding, open_image
from ..images.orientation import UPRIGHT, as_displayed, orientation_of, points_as_displayed, swaps_axes
from ..images.pictures import read_picture_and_orientation
from .regions import PictureRegions, Region

LABEL_ORIENTATIONS = ("displayed", "stored")

_OVERHANG = 0.02  # polygons often stick out of the picture a little
_PNG_ORIENTATION = re.compile(rb"eXIf|exif|XML:com\.adobe\.xmp")  # chunks that may follow the pixels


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


def read_frame(path: Path) -> Frame:
    """From the header alone, where that tells the orientation."""
    with suppress(InputError), open_image(path) as image, decoding(path):  # a PDF has no such header
        width, height = image.size
        if image.format == "PNG" and not _PNG_ORIENTATION.search(path.read_bytes()):
            return Frame(path, (height, width))
        if image.format in ("JPEG", "MPO", "BMP"):
            orientation = orientation_of(image)
            return Frame(path, (width, height) if swaps_axes(orientation) else (height, width), orientation)
    pixels, orientation = read_picture_and_orientation(path)
    return Frame(path, pixels.shape[:2], orientation)


def align_mask(
    labels: np.ndarray, path: Path, frame: Frame, preferred: str | None
) -> tuple[np.ndarray, str | None]:
    """The labels as displayed, and which orientation their file follows, where that shows."""
    fitting = _fitting_shape(labels.shape[:2], frame, path)
    if len(fitting) > 1 and np.ptp(labels) == 0:  # a blank mask is the same either way
        return labels, None
    followed = _choose(fitting, preferred, frame, path)
    return as_displayed(labels, frame.orientation) if followed == "stored" else labels, followed


def align_regions(polygons: PictureRegions, frame: Frame, preferred: str | None = None) -> tuple[Region, ...]:
    """In the picture's pixels as displayed. ``preferred`` is an orientation, for where sizes do not tell."""
    regions = polygons.regions
    if not regions:
        return ()
    if polygons.in_fractions:  # YOLO itself reads pictures as displayed
        fitting = [preferred if preferred in frame.shapes else "displayed"]
        size = np.array(frame.shapes[fitting[0]][::-1], np.float32)
        regions = tuple(region.moved(lambda points: points * size) for region in regions)
    elif polygons.shape:
        fitting = _fitting_shape(polygons.shape, frame, polygons.path)
    else:
        reach = np.concatenate([region.points for region in regions]).max(axis=0)[::-1]
        fitting = [
            name for name, shape in frame.shapes.items() if all(reach <= np.multiply(shape, 1 + _OVERHANG))
        ]
    if _choose(fitting or list(frame.shapes), preferred, frame, polygons.path) == "stored":
        regions = tuple(
            region.moved(lambda points: points_as_displayed(points, frame.orientation, frame.shape))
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
