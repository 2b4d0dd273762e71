"""Where a folder keeps its pictures and labels. Every command and data set reads a folder through this.

A set is ``images/`` with a label folder beside it, or pictures with polygon files among them. Its splits are
either whole sets, as in ``train/images``, or lie inside each part, as in ``images/train``.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from ..files import find_files, real_path
from ..images.formats import PICTURE_SUFFIXES, UNREADABLE_SUFFIXES
from .pairing import Label, Pairing, mask_labels, pair, pictures_by_name, read_polygon_labels
from .polygons import POLYGON_SUFFIXES
from .regions import PictureRegions

SPLIT_NAMES = {"train": ("train", "training"), "val": ("val", "valid", "validation"), "test": ("test",)}
LAYOUTS = (
    "images/ with masks/, polygons/, labels/ or annotations/ beside it, or pictures with polygon files among "
    "them; for splits, one such folder each as train/ and val/, or images/train/ with labels/train/"
)

_PICTURES = "images"
# The first group that is present holds the labels. Other tools' folders may hold masks or polygon files.
_LABEL_FOLDERS = (("masks", "polygons"), ("labels",), ("annotations",))
_WORD_CROPS = "crop_img"  # PPOCRLabel cuts the words out into this folder, among the photos
_SUBSET = re.compile(r"instances_(.+)\.json", re.IGNORECASE)  # CVAT's labels for images/<subset>


class MissingDataError(InputError):
    """A folder lacks its pictures or all of its labels, so it may be the wrong folder."""


@dataclass(frozen=True)
class Layout:
    folder: Path
    pictures: Path | None  # None where there are only labels
    masks: Path | None = None
    polygons: Path | None = None  # a folder or one file
    other_splits: tuple["Layout", ...] = ()


@dataclass
class Contents:
    """A set's files, not yet paired."""

    pictures: dict[str, Path] = field(default_factory=dict)  # by name below their folder
    masks: list[Label] = field(default_factory=list)
    polygons: list[Label] = field(default_factory=list)
    masks_of_other_splits: list[Path] = field(default_factory=list)  # they help to settle the format
    notes: list[str] = field(default_factory=list)


def splits_of(root: Path) -> list[str | None]:
    """The splits in a folder, or ``[None]`` if its pictures are not split."""
    found: list[str | None] = [split for split in SPLIT_NAMES if _split_layout(root, split)]
    return found or [None]


def find_layout(root: Path, split: str | None = None) -> Layout:
    """The layout of a split or, with ``None``, of the folder as one set."""
    if split is not None and (layout := _split_layout(root, split)):
        others = (_split_layout(root, other) for other, names in SPLIT_NAMES.items() if split not in names)
        return replace(layout, other_splits=tuple(filter(None, others)))
    folder = root / (split or "")
    if not folder.is_dir():
        raise MissingDataError(f"{folder if root.is_dir() else root} does not exist or is not a folder.")
    return _layout_of(folder)


def find_labels(path: Path, split: str | None = None) -> Layout:
    """As ``find_layout``, but ``path`` may also be a set's label folder, or a polygon file."""
    if split is not None:
        return find_layout(path, split)
    if path.is_file():
        return Layout(path.parent, find_labels(path.parent).pictures, polygons=path)
    if not path.is_dir():
        raise InputError(f"{path} is not a folder.")
    names = {name for group in _LABEL_FOLDERS for name in group}
    whole = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name and neighbours
    if whole.name in names:
        return _from_label_folders(path, _folder(whole.parent / _PICTURES), {whole.name: path})
    if whole.parent.name in names and (pictures := _folder(whole.parents[1] / _PICTURES / whole.name)):
        return _from_label_folders(path, pictures, {whole.parent.name: path})
    if not _label_folders(path) and (nested := sorted(path.glob(f"*/{_PICTURES}"))):
        raise InputError(f"{path} holds whole splits. Name one, such as {nested[0].parent}, or pass --split.")
    return _layout_of(path)


def require_outside(out: Path, root: Path) -> None:
    """Refuse an output folder whose files the next reading of the set would take for pictures or labels."""
    for layout in (find_layout(root, split) for split in splits_of(root) if root.is_dir()):
        for folder in (layout.pictures, layout.masks):
            if folder and real_path(out).is_relative_to(real_path(folder)):
                raise InputError(
                    f"{out} is inside {folder}, where its files would pass for data. Move it out."
                )


def masks_of_other_splits(layout: Layout) -> list[Path]:
    return [mask.path for other in layout.other_splits if other.masks for mask in mask_labels(other.masks)]


def list_labels(layout: Layout) -> Contents:
    """For scoring. The pictures in a bare folder are masks, unless polygon files label any of them."""
    found = _list_contents(layout)
    found.masks_of_other_splits = masks_of_other_splits(layout)
    if found.pictures and layout.pictures == layout.folder and layout.folder.name != _PICTURES:
        pairing = pair(found.pictures, [], found.polygons)
        if not (pairing.labelled or pairing.problems):
            return Contents(masks=mask_labels(layout.folder))
    _require_labels(layout, found)
    return found


def _require_labels(layout: Layout, found: Contents) -> None:
    if not found.masks and all(label.is_foreign for label in found.polygons):
        causes = [label.problem for label in found.polygons[:1] if label.problem]
        raise MissingDataError(" ".join([f"{layout.folder} holds no masks and no polygon files.", *causes]))


def _list_contents(layout: Layout) -> Contents:
    found = Contents()
    if layout.pictures:
        found.pictures = {
            name: path
            for name, path in pictures_by_name(layout.pictures).items()
            if _WORD_CROPS not in name.split("/")[:-1]
        }
    if layout.masks:
        found.masks = mask_labels(layout.masks)
    if layout.polygons:
        found.polygons = _list_polygons(layout.polygons, found.pictures, layout.pictures)
    if blank := yolo_backgrounds(found.pictures, found.masks, found.polygons):
        found.polygons += blank
        found.notes.append(
            f"Pictures without a YOLO file count as having no text: {len(blank)}, such as {blank[0].path}."
        )
    return found


def pair_folder(layout: Layout) -> Pairing:
    """Each picture with its labels. A picture without any is a problem."""
    if layout.pictures is None:
        raise MissingDataError(f"{layout.folder / _PICTURES} does not exist.")
    found = _list_contents(layout)
    if found.pictures:
        _require_labels(layout, found)
    pairing = pair(found.pictures, found.masks, found.polygons)
    pairing.notes += found.notes
    if unread := find_files(layout.pictures, UNREADABLE_SUFFIXES | {".pdf"}):
        pairing.notes.append(f"Files left out for their format: {len(unread)}, such as {unread[0]}.")
    places = " or ".join(dict.fromkeys(str(place) for place in (layout.masks, layout.polygons) if place))
    pairing.problems += [
        f"{path} has no label in {places}. For a picture without text, save a blank mask or a polygon file "
        "that lists no regions for it."
        for path in pairing.unlabelled
    ]
    return pairing


def _list_polygons(source: Path, pictures: Mapping[str, Path], picture_folder: Path | None) -> list[Label]:
    """The labels in a polygon file or a folder of them, each under the name likeliest to be its picture's."""
    folder = source.parent if source.is_file() else source
    stems_below = picture_folder if picture_folder and picture_folder.is_relative_to(folder) else folder
    names = {os.path.abspath(path): name for name, path in pictures.items()}  # noqa: PTH100
    labels = []
    for path in [source] if source.is_file() else find_files(source, POLYGON_SUFFIXES):
        own_name = path.relative_to(stems_below if path.is_relative_to(stems_below) else folder)
        # Tools write a picture's path from the label file's folder, the one above, or the pictures' own.
        starts = [path.parent, path.parent / ".."]
        if picture_folder:
            subset = _SUBSET.fullmatch(path.name)
            starts += [picture_folder / subset[1], picture_folder] if subset else [picture_folder]

        def picture_name(written: str, starts: list[Path] = starts) -> str:
            places = (os.path.abspath(start / written) for start in starts)  # noqa: PTH100
            return next(filter(None, map(names.get, places)), written.rpartition(f"{_PICTURES}/")[2])

        labels += read_polygon_labels(path, own_name.with_suffix("").as_posix(), picture_name)
    return labels


def yolo_backgrounds(pictures: Mapping[str, Path], masks: list[Label], polygons: list[Label]) -> list[Label]:
    """Empty labels for the pictures of a YOLO set that have no file, which is how YOLO says "no objects"."""
    if masks or not any(label.polygons and label.polygons.in_fractions for label in polygons):
        return []
    unlabelled = set(pair(pictures, [], polygons).unlabelled)
    return [
        Label(name, path, PictureRegions(path, ())) for name, path in pictures.items() if path in unlabelled
    ]


def _layout_of(folder: Path) -> Layout:
    pictures = _folder(folder / _PICTURES)
    if labels := _label_folders(folder):
        return _from_label_folders(folder, pictures, labels)
    return Layout(folder, pictures or folder, polygons=folder)


def _label_folders(folder: Path) -> dict[str, Path]:
    groups = ({name: folder / name for name in group if (folder / name).is_dir()} for group in _LABEL_FOLDERS)
    return next(filter(None, groups), {})


def _from_label_folders(folder: Path, pictures: Path | None, labels: Mapping[str, Path]) -> Layout:
    masks = next((path for name, path in labels.items() if name != "polygons" and path.is_dir()), None)
    return Layout(
        folder, pictures, masks, next((path for name, path in labels.items() if name != "masks"), None)
    )


def _split_layout(root: Path, split: str) -> Layout | None:
    names = SPLIT_NAMES.get(split, (split.lower(),))
    if not (root / _PICTURES).is_dir():
        folder = _entry(root, names)
        return _layout_of(folder) if folder and not _holds_labelled_pictures(root) else None
    pictures = _entry(root / _PICTURES, names)
    if pictures is None or not _holds_only_splits(root / _PICTURES):
        return None
    if not (label_folders := _label_folders(root)):
        # Polygon files outside the split's folder may cover all splits at once.
        inside = find_files(pictures, POLYGON_SUFFIXES)
        return replace(_layout_of(pictures), folder=root) if inside else None
    spellings = (*names, *(f"instances_{name}.json" for name in names))
    labels = {kind: entry for kind, path in label_folders.items() if (entry := _entry(path, spellings))}
    return _from_label_folders(root, pictures, labels) if labels else None


def _holds_labelled_pictures(folder: Path) -> bool:
    """Directly, so that a subfolder named ``test`` is a part of this set and not its only split."""
    files = sorted(path for path in folder.iterdir() if not path.name.startswith(".") and path.is_file())
    pictures = {path.name: path for path in files if path.suffix.lower() in PICTURE_SUFFIXES}
    sources = [path for path in files if pictures and path.suffix.lower() in POLYGON_SUFFIXES]
    labels = [label for path in sources for label in _list_polygons(path, pictures, folder)]
    return bool(pair(pictures, [], [label for label in labels if not label.is_foreign]).labelled)


def _holds_only_splits(folder: Path) -> bool:
    """Otherwise a subfolder named ``test`` would hide the pictures beside it."""
    known = {name for names in SPLIT_NAMES.values() for name in names}
    others = (entry for entry in folder.iterdir() if entry.name.lower() not in known)
    return not any(
        not entry.name.startswith(".") and (entry.is_dir() or entry.suffix.lower() in PICTURE_SUFFIXES)
        for entry in others
    )


def _entry(folder: Path, names: Iterable[str]) -> Path | None:
    """The file or folder with the first of the lower-case names that is there, in any case."""
    entries = {entry.name.lower(): entry for entry in sorted(folder.iterdir())} if folder.is_dir() else {}
    return next(filter(None, map(entries.get, names)), None)


def _folder(path: Path) -> Path | None:
    return path if path.is_dir() else None
