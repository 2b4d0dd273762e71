"""Polygon files: ICDAR-style text, LabelMe JSON and COCO JSON."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..files import PathLike, read_json, write_atomically
from .polygon_json import parse_coco, parse_labelme
from .polygon_lines import format_line, parse_line
from .regions import PictureRegions, Region

POLYGON_SUFFIXES = frozenset({".txt", ".json"})


def read_regions(path: PathLike) -> list[Region]:
    """The regions in a file that describes one picture."""
    pictures = list(read_polygon_file(path).values())
    if len(pictures) != 1:
        raise InputError(f"{path} describes {len(pictures)} pictures. Expected one.")
    return list(pictures[0].regions)


def read_polygon_file(path: PathLike) -> dict[str | None, PictureRegions]:
    """By picture file name, or under ``None`` where the polygon file's own name tells the picture."""
    path = Path(path)
    if path.suffix.lower() != ".json":
        return {None: PictureRegions(path, _read_lines(path))}
    document = read_json(path)
    if isinstance(document, dict) and "shapes" in document:
        return {None: parse_labelme(document, path)}
    if isinstance(document, dict) and "images" in document:
        return {name: regions for name, regions in parse_coco(document, path).items()}
    raise InputError(f"{path} is neither LabelMe JSON, with 'shapes', nor COCO JSON, with 'images'.")


def write_regions(path: PathLike, regions: Iterable[Region]) -> None:
    """Write an ICDAR-style text file, to a hundredth of a pixel."""
    write_atomically(path, "".join(f"{format_line(region)}\n" for region in regions).encode())


def _read_lines(path: Path) -> tuple[Region, ...]:
    regions = []
    # Only the numbers matter, so a word in another encoding does no harm.
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    for number, line in enumerate(lines, start=1):
        if line.replace(",", "").replace(";", "").strip():
            try:
                regions.append(parse_line(line))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return tuple(regions)
