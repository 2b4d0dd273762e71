"""Regions in the JSON files of LabelMe (one picture a file) and COCO (many)."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .regions import PictureRegions, Region, make_region

_CIRCLE_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_SHAPES_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def parse_labelme(document: dict[str, Any], path: Path) -> PictureRegions:
    regions = []
    with _reading(path, "'shapes'"):
        shapes = list(document["shapes"])
    for number, shape in enumerate(shapes, start=1):
        with _reading(path, f"shape {number}"):
            regions.append(_labelme_region(shape))
    with _reading(path, "the picture's size"):
        return PictureRegions(path, tuple(regions), _stated_shape(document, "imageHeight", "imageWidth"))


def parse_coco(document: dict[str, Any], path: Path) -> dict[str, PictureRegions]:
    """By picture file name. Every category counts as text."""
    with _reading(path, "'images'"):
        images = {image["id"]: image for image in document["images"]}
        names = {key: image["file_name"].replace("\\", "/") for key, image in images.items()}
        shapes = {key: _stated_shape(image, "height", "width") for key, image in images.items()}
        if len(set(names.values())) < len(document["images"]):
            raise InputError("an id or a file name occurs twice.")
    regions: dict[object, list[Region]] = {key: [] for key in images}
    with _reading(path, "'annotations'"):
        annotations = list(document["annotations"])
    for number, annotation in enumerate(annotations, start=1):
        with _reading(path, f"annotation {number}"):
            if annotation["image_id"] not in images:
                raise InputError(f"no image has the id {annotation['image_id']!r}.")
            regions[annotation["image_id"]] += _coco_regions(annotation)
    return {names[key]: PictureRegions(path, tuple(regions[key]), shapes[key]) for key in images}


@contextmanager
def _reading(path: Path, part: str) -> Iterator[None]:
    """JSON can hold any type in any place. Whatever that breaks is reported with the place."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {part}: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}, {part}: the field {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}, {part}: a field has the wrong form ({error}).") from error


def _stated_shape(fields: dict[str, Any], height: str, width: str) -> tuple[int, int] | None:
    return (int(fields[height]), int(fields[width])) if fields.get(height) and fields.get(width) else None


def _labelme_region(shape: dict[str, Any]) -> Region:
    kind, points = shape.get("shape_type"), shape["points"]
    if kind in _SHAPES_WITHOUT_AREA:
        raise InputError(f"a {kind} encloses no text. Draw a polygon, a rectangle or a circle.")
    if kind == "circle":
        centre, _, rim, _ = make_region(points).points
        directions = np.stack([np.cos(_CIRCLE_ANGLES), np.sin(_CIRCLE_ANGLES)], axis=1)
        points = centre + np.linalg.norm(rim - centre) * directions
    label = str(shape.get("label") or "")
    flags = shape.get("flags") or {}
    ignored = label == "__ignore__" or any(flags.get(flag) for flag in ("ignore", "difficult", "illegible"))
    return make_region(points, label, ignored or bool(shape.get("difficult")))


def _coco_regions(annotation: dict[str, Any]) -> list[Region]:
    text = str(next(filter(None, map(annotation.get, ("text", "transcription", "utf8_string"))), ""))
    ignored = any(map(annotation.get, ("iscrowd", "ignore"))) or annotation.get("legibility") == "illegible"
    outlines = annotation.get("segmentation")
    if not isinstance(outlines, list) or not any(outlines):  # no outline, or a run-length mask
        left, top, width, height = map(float, annotation["bbox"])
        outlines = [[left, top, left + width, top + height]]
    elif not isinstance(outlines[0], list):  # one outline without the list round it
        outlines = [outlines]
    return [make_region(outline, text, ignored) for outline in outlines]
