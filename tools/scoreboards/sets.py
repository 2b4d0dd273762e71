"""The folders that the scoreboard can score."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eaformer.errors import InputError
from eaformer.labels.pairing import LabelledPicture, pair, pictures_by_name, raise_problems
from eaformer.labels.reader import LabelReader
from eaformer.scoring.folders import read_label_folder

Kind = Literal["masks", "polygons", "textless", "cases"]

CASE_INPUT, CASE_TRUTH = ".input.png", ".truth.png"


@dataclass(frozen=True)
class ScoringSet:
    name: str
    kind: Kind
    pictures: list[LabelledPicture]
    reader: LabelReader


def name_of(folder: Path) -> str:
    """Such as ``signs-indic``, or ``documents/val`` where the folder's own name says too little."""
    folder = folder.absolute()
    return f"{folder.parent.name}/{folder.name}" if folder.name in ("val", "test", "masks") else folder.name


def open_set(folder: Path) -> ScoringSet:
    reader = LabelReader()
    kind, pictures = _find_pictures(folder)
    if not pictures:
        raise InputError(f"{folder} holds neither pictures in images/ nor files named NAME{CASE_INPUT}.")
    reader.settle_format([picture.mask for picture in pictures if picture.mask])
    return ScoringSet(name_of(folder), kind, pictures, reader)


def _find_pictures(folder: Path) -> tuple[Kind, list[LabelledPicture]]:
    if not (folder / "images").is_dir():
        return "cases", [_case(path) for path in sorted(folder.glob(f"*{CASE_INPUT}"))]
    # Any other folder might hold labels, and then every word found would count as a false mark.
    if [path.name for path in folder.iterdir() if path.is_dir()] == ["images"]:
        return "textless", [LabelledPicture(*item) for item in pictures_by_name(folder / "images").items()]
    contents = read_label_folder(folder)
    pairing = pair(contents.pictures, contents.masks, contents.polygons)
    raise_problems(pairing.problems + [f"{path} has no label." for path in pairing.unlabelled])
    pictures = pairing.labelled
    if all(picture.mask for picture in pictures):
        return "masks", pictures
    if any(picture.mask for picture in pictures):
        raise InputError(f"Only some pictures in {folder} have masks. Score those as a set of their own.")
    has_text = any(picture.polygons and picture.polygons.regions for picture in pictures)
    return "polygons" if has_text else "textless", pictures


def _case(path: Path) -> LabelledPicture:
    name = path.name.removesuffix(CASE_INPUT)
    truth = path.with_name(name + CASE_TRUTH)
    if not truth.is_file():
        raise InputError(f"{path} has no {truth.name} beside it.")
    return LabelledPicture(name, path, mask=truth)
