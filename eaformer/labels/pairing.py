"""Pairing pictures with their labels by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..images.pictures import PICTURE_SUFFIXES, find_pictures
from .polygons import NotPolygonsError, read_polygon_file
from .regions import PictureRegions

_DECORATION = re.compile(r"^gt_|_(gt|mask|maskfg)$", re.IGNORECASE)
_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class Label:
    name: str  # below the label folder, without the label file's suffix
    path: Path
    polygons: PictureRegions | None = None  # None for a mask
    problem: str | None = None  # why the polygon file cannot be read
    is_foreign: bool = False  # no polygon file at all, which matters only if a picture has no other label


@dataclass(frozen=True)
class LabelledPicture:
    name: str  # below the picture folder. It keeps its suffix only where another picture has the same stem
    path: Path
    mask: Path | None = None
    polygons: PictureRegions | None = None


@dataclass
class Pairing:
    labelled: list[LabelledPicture] = field(default_factory=list)
    unlabelled: list[Path] = field(default_factory=list)
    unused: list[Label] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # unreadable polygon files and ambiguous names
    notes: list[str] = field(default_factory=list)  # worth a warning


def pictures_by_name(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in find_pictures(folder)}


def mask_labels(folder: Path) -> list[Label]:
    return [Label(_without_suffix(name), path) for name, path in pictures_by_name(folder).items()]


def read_polygon_labels(path: Path, own_name: str, picture_name: Callable[[str], str]) -> list[Label]:
    """A file's labels: under ``own_name``, or under ``picture_name`` of each path that the file lists."""
    try:
        return [
            Label(own_name if name is None else picture_name(name), path, polygons)
            for name, polygons in read_polygon_file(path).items()
        ]
    except (InputError, OSError) as error:
        return [
            Label(own_name, path, PictureRegions(path, ()), str(error), isinstance(error, NotPolygonsError))
        ]


def pair(pictures: Mapping[str, Path], masks: Iterable[Label], polygons: Iterable[Label] = ()) -> Pairing:
    """Give each picture, keyed by its relative name, at most one mask and one set of polygons."""
    pairing = Pairing()
    masks_of = _match(pictures, list(masks), pairing)
    polygons_of = _match_polygons(pictures, list(polygons), pairing)
    stems = Counter(_without_suffix(name).lower() for name in pictures)
    for name, path in pictures.items():
        mask, outlines, stem = masks_of.get(name), polygons_of.get(name), _without_suffix(name)
        if not (mask or outlines):
            pairing.unlabelled.append(path)
            continue
        pairing.labelled.append(
            LabelledPicture(
                name=stem if stems[stem.lower()] == 1 else name,
                path=path,
                mask=mask.path if mask else None,
                polygons=outlines.polygons if outlines else None,
            )
        )
    return pairing


def raise_problems(problems: list[str]) -> None:
    if problems:
        more = [f"... and {len(problems) - _PROBLEMS_SHOWN} more."] * (len(problems) > _PROBLEMS_SHOWN)
        raise InputError("\n".join(problems[:_PROBLEMS_SHOWN] + more))


def _match_polygons(pictures: Mapping[str, Path], labels: list[Label], pairing: Pairing) -> dict[str, Label]:
    """A file that cannot be read still counts as its picture's label, so that one fault is named once."""
    matched = _match(pictures, [label for label in labels if not label.is_foreign], pairing)
    rest = {name: path for name, path in pictures.items() if name not in matched}
    matched |= _match(rest, [label for label in labels if label.is_foreign], Pairing())
    needed = {label.path for label in matched.values()}
    pairing.problems += [
        label.problem for label in labels if label.problem and (label.path in needed or not label.is_foreign)
    ]
    pairing.unused = [label for label in pairing.unused if not label.problem]
    by_stem = {_without_suffix(name): label for name, label in matched.items()}
    pairing.problems += [
        f"{by_stem[label.name].path} and {label.path} both label {label.name!r}. Remove one."
        for label in pairing.unused
        if label.polygons and label.name in by_stem
    ]
    return matched


def _match(pictures: Mapping[str, Path], labels: list[Label], pairing: Pairing) -> dict[str, Label]:
    """Match in rounds from the strictest spelling to the loosest, each among what is left."""
    matched: dict[str, Label] = {}
    if not labels:
        return matched
    free = dict(enumerate(labels))
    label_keys = {index: list(_spellings(label.name, is_label=True)) for index, label in free.items()}
    picture_keys = {name: list(_spellings(name, is_label=False)) for name in pictures}
    for step in range(len(next(iter(picture_keys.values()), ()))):
        offers, claims = defaultdict(list), defaultdict(list)
        for index in free:
            offers[label_keys[index][step]].append(index)
        for name in pictures:
            if name not in matched and picture_keys[name][step] in offers:
                claims[picture_keys[name][step]].append(name)
        for key, names in claims.items():
            offered = [free.pop(index) for index in offers[key]]
            if len(names) > 1 or len(offered) > 1:
                pairing.problems.append(
                    f"Cannot pair {' and '.join(str(pictures[name]) for name in names)} with "
                    f"{' and '.join(str(label.path) for label in offered)}: the names are ambiguous. "
                    "Rename or remove the extra file."
                )
            matched.update(dict.fromkeys(names, offered[0]))
    pairing.unused += free.values()
    return matched


def _spellings(name: str, is_label: bool) -> Iterator[str]:
    """As it is; without a picture's suffix; without ``gt_`` or ``_mask``; in any case; without folders."""
    name = unicodedata.normalize("NFC", name)  # macOS stores accents apart from their letters
    yield name
    if not is_label or PurePosixPath(name).suffix.lower() in PICTURE_SUFFIXES:
        name = _without_suffix(name)
    yield name
    folder, _, stem = name.rpartition("/")
    stem = _DECORATION.sub("", stem) if is_label else stem
    yield f"{folder}/{stem}"
    yield f"{folder}/{stem}".lower()
    # One side may be flat. Where both have folders and these differ, equal stems mean nothing.
    yield f"/{stem}" if is_label else f"{folder}/{stem}"
    yield f"{folder}/{stem}" if is_label else f"/{stem}"


def _without_suffix(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)
