"""Polygon files: ICDAR-style text, YOLO, PaddleOCR, LabelMe and COCO. The content tells the format."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from ..files import PathLike, read_json, write_atomically
from .polygon_json import parse_coco, parse_labelme, parse_paddle_line
from .polygon_lines import format_line, parse_line
from .regions import PictureRegions, Region
from .yolo import is_yolo, may_be_yolo_in_pixels, parse_yolo_line

POLYGON_SUFFIXES = frozenset({".txt", ".json"})

_PADDLE_LINE = re.compile(r'[^\t]+\t\s*"?\[\s*[{\]]')
_STARTS_WITH_NUMBERS = re.compile(r'[\s"]*([-+]?[0-9.]+[\s",;]+){2}')

Parsed = TypeVar("Parsed")


class NotPolygonsError(InputError):
    """A text or JSON file of another kind. Tools leave many of them among their labels."""


def read_regions(path: PathLike) -> list[Region]:
    """The regions in a file that describes one picture in pixels."""
    pictures = list(read_polygon_file(path).values())
    if len(pictures) != 1:
        raise InputError(f"{path} describes {len(pictures)} pictures. Expected one.")
    if pictures[0].in_fractions:
        raise InputError(f"{path} gives fractions of its picture's size. Expected pixels.")
    return list(pictures[0].regions)


def read_polygon_file(path: PathLike) -> dict[str | None, PictureRegions]:
    """By picture file name, or under ``None`` where the polygon file's own name tells the picture."""
    path = Path(path)
    if path.suffix.lower() != ".json":
        return _read_text(path)
    document = read_json(path)
    if isinstance(document, dict) and "shapes" in document:
        return {None: parse_labelme(document, path)}
    if isinstance(document, dict) and "images" in document:
        return {name: regions for name, regions in parse_coco(document, path).items()}
    raise NotPolygonsError(f"{path} is neither LabelMe JSON, with 'shapes', nor COCO JSON, with 'images'.")


def write_regions(path: PathLike, regions: Iterable[Region]) -> None:
    """Write an ICDAR-style text file, to a hundredth of a pixel."""
    write_atomically(path, "".join(f"{format_line(region)}\n" for region in regions).encode())


def _read_text(path: Path) -> dict[str | None, PictureRegions]:
    # Only the numbers matter, so a word in another encoding does no harm.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if text.count("\0") > len(text) // 4:  # in UTF-16, every other byte of a number is 0
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    lines = {
        number: line
        for number, line in enumerate(text.split("\n"), start=1)
        if line.replace(",", "").replace(";", "").strip()
    }
    if any(map(_PADDLE_LINE.match, lines.values())):
        return _read_paddle(path, lines)
    if any(map(is_yolo, lines.values())):
        return {None: PictureRegions(path, _parse_lines(path, lines, parse_yolo_line), in_fractions=True)}
    if lines and all(map(may_be_yolo_in_pixels, lines.values())):
        raise InputError(
            f"{path}: each line may start with a class or end in a word that is a number. Write YOLO's "
            "coordinates as fractions of the picture's size, or put the words in double quotes."
        )
    try:
        return {None: PictureRegions(path, _parse_lines(path, lines, parse_line))}
    except InputError as error:
        if any(map(_STARTS_WITH_NUMBERS.match, lines.values())):
            raise
        raise NotPolygonsError(str(error)) from error


def _read_paddle(path: Path, lines: dict[int, str]) -> dict[str | None, PictureRegions]:
    pictures: dict[str | None, PictureRegions] = {}
    for number, (name, regions) in zip(lines, _parse_lines(path, lines, parse_paddle_line), strict=True):
        if "\ufffd" in name:
            raise InputError(f"{path}, line {number}: the picture's name is not UTF-8. Save it as UTF-8.")
        if name in pictures:
            raise InputError(f"{path}, line {number}: {name} is listed twice. Remove one of its lines.")
        pictures[name] = PictureRegions(path, regions)
    return pictures


def _parse_lines(path: Path, lines: dict[int, str], parse: Callable[[str], Parsed]) -> tuple[Parsed, ...]:
    parsed = []
    for number, line in lines.items():
        try:
            parsed.append(parse(line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    return tuple(parsed)
