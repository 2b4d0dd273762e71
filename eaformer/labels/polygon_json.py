"""Regions in the JSON of LabelMe (one picture a file), COCO (many) and PaddleOCR (one a line)."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from .pixel_regions import regions_from_png, regions_from_runs
from .regions import ILLEGIBLE, PictureRegions, Region, make_region

_CIRCLE_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_SHAPES_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_IGNORE_FLAGS = ("ignore", "difficult", "illegible")
_TEXT_FIELDS = ("text", "transcription", "utf8_string")


def parse_labelme(document: dict[str, Any], path: Path) -> PictureRegions:
    regions = []
    with _reading(path, "'shapes'"):
        shapes = list(document["shapes"])
    for number, shape in enumerate(shapes, start=1):
        with _reading(path, f"shape {number}"):
            regions += _labelme_regions(shape)
    with _reading(path, "the picture's size"):
        return PictureRegions(path, tuple(regions), _stated_shape(document, "imageHeight", "imageWidth"))


def parse_coco(document: dict[str, Any], path: Path) -> dict[str, PictureRegions]:
    """By picture file name. Every category counts as text."""
    with _reading(path, "'images'"):
        images = {str(image["id"]): image for image in document["images"]}
        names = {key: image["file_name"].replace("\\", "/") for key, image in images.items()}
        shapes = {key: _stated_shape(image, "height", "width") for key, image in images.items()}
        if len(set(names.values())) < len(document["images"]):
            raise InputError("an id or a file name occurs twice.")
    regions: dict[str, list[Region]] = {key: [] for key in images}
    with _reading(path, "'annotations'"):
        annotations = list(document["annotations"])
    for number, annotation in enumerate(annotations, start=1):
        with _reading(path, f"annotation {number}"):
            key = str(annotation["image_id"])
            if key not in images:
                raise InputError(f"no image has the id {key}.")
            regions[key] += _coco_regions(annotation, shapes[key])
    return {names[key]: PictureRegions(path, tuple(regions[key]), shapes[key]) for key in images}


def parse_paddle_line(line: str) -> tuple[str, tuple[Region, ...]]:
    """A picture's path, a tab, and a list of words."""
    name, _, words = line.partition("\t")
    try:
        listed = list(json.loads(words))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"expected a picture's path, a tab and a list in JSON ({error}).") from error
    regions = []
    for number, word in enumerate(listed, start=1):
        with _reading(name, f"word {number}"):
            text = str(word.get("transcription", ""))
            regions.append(make_region(word["points"], text, text == "*" or _is_flagged(word)))
    return name.strip().replace("\\", "/"), tuple(regions)


@contextmanager
def _reading(path: Path | str, part: str) -> Iterator[None]:
    """JSON can hold any type in any place. Whatever that breaks is reported with the place."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {part}: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}, {part}: the field {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise InputError(f"{path}, {part}: a field has the wrong form ({error}).") from error


def _stated_shape(fields: dict[str, Any], height: str, width: str) -> tuple[int, int] | None:
    return (int(fields[height]), int(fields[width])) if fields.get(height) and fields.get(width) else None


def _is_set(flag: object) -> bool:
    """Some tools write their flags as strings."""
    return bool(flag) and str(flag).strip().lower() not in ("0", "false", "no")


def _is_flagged(fields: dict[str, Any]) -> bool:
    return any(_is_set(fields.get(flag)) for flag in _IGNORE_FLAGS)


def _labelme_regions(shape: dict[str, Any]) -> list[Region]:
    kind, points = shape.get("shape_type"), shape["points"]
    if kind in _SHAPES_WITHOUT_AREA:
        raise InputError(f"a {kind} encloses no text. Draw a polygon, a rectangle, a circle or a mask.")
    if kind == "circle":
        centre, _, rim, _ = make_region(points).points
        directions = np.stack([np.cos(_CIRCLE_ANGLES), np.sin(_CIRCLE_ANGLES)], axis=1)
        points = centre + np.linalg.norm(rim - centre) * directions
    label = str(shape.get("label") or "")
    ignored = label == "__ignore__" or _is_flagged(shape) or _is_flagged(shape.get("flags") or {})
    region = make_region(points, label, ignored)
    if kind == "mask":  # its points are the corners of its box
        return regions_from_png(shape["mask"], region.points.min(axis=0), label, region.ignored)
    return [region]


def _coco_regions(annotation: dict[str, Any], shape: tuple[int, int] | None) -> list[Region]:
    fields = dict(annotation.get("attributes") or {}) | annotation  # CVAT puts its own under "attributes"
    text = str(next(filter(None, map(fields.get, _TEXT_FIELDS)), ""))
    outlines = fields.get("segmentation")
    is_mask = isinstance(outlines, dict) and bool(outlines)
    # CVAT, which writes "occluded" on every shape, sets "iscrowd" on every mask.
    is_crowd = _is_set(fields.get("iscrowd")) and not (is_mask and "occluded" in fields)
    ignored = is_crowd or _is_flagged(fields) or fields.get("legibility") == "illegible" or text == ILLEGIBLE
    if is_mask:
        height, width = map(int, fields["segmentation"]["size"])
        if shape not in (None, (height, width)):
            raise InputError(f"its mask is {width}×{height} pixels, which is not its picture's size.")
        return regions_from_runs(fields["segmentation"]["counts"], (height, width), text, ignored)
    if not isinstance(outlines, list) or not any(outlines):
        outlines = [_coco_box(fields["bbox"], float(fields.get("rotation") or 0))]
    elif not isinstance(outlines[0], list):  # one outline without the list round it
        outlines = [outlines]
    return [make_region(outline, text, ignored) for outline in outlines]


def _coco_box(box: list[float], rotation: float) -> np.ndarray:
    """``rotation`` is CVAT's: degrees clockwise about the centre."""
    if len(box) != 4:
        raise InputError(
            "'bbox' needs x, y, width and height. Give a rotated box's corners as 'segmentation'."
        )
    left, top, width, height = map(float, box)
    corners = make_region([left, top, left + width, top + height]).points
    turn = cv2.getRotationMatrix2D((left + width / 2, top + height / 2), -rotation, 1)
    return corners @ turn[:, :2].T + turn[:, 2]
