"""Files that hold the regions of one picture."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .files import PathLike, write_atomically
from .polygon_lines import format_line, parse_line
from .regions import Region


def read_regions(path: PathLike) -> list[Region]:
    regions = []
    # Only the numbers matter, so a word in another encoding does no harm.
    lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    for number, line in enumerate(lines, start=1):
        if line.strip(" \t,;"):
            try:
                regions.append(parse_line(line))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return regions


def write_regions(path: PathLike, regions: Iterable[Region]) -> None:
    """Write an ICDAR-style text file, to a hundredth of a pixel."""
    write_atomically(path, "".join(f"{format_line(region)}\n" for region in regions).encode())
