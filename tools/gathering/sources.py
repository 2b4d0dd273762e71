"""Where each set comes from, and how its makers wrote their labels."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import cv2
import numpy as np
from PIL import Image

from eaformer.images.pictures import find_pictures
from eaformer.labels.polygons import read_regions
from eaformer.labels.regions import Region, make_region

from .added_labels import read_added_labels
from .repositories import open_repository
from .samples import Sample

# DIBCO 2009 to 2011 are among the base sets already, and 2012 to 2016 are kept for scoring.
PERMITTED_DIBCO = ("DIBCO2017", "DIBCO2018")
PARTLY_LABELLED_PAGES = "msi2015", "z"  # their masks leave out stamps, print and second inks
_LEAST_FILL = 0.62  # of its rotated box, for a polygon of four corners; a triangle fills half


@dataclass(frozen=True)
class Folders:
    clones: Path
    base: Path


Source = Callable[[Folders], Iterator[Sample]]


def parse_quadrilateral(line: str) -> Region:
    """Eight numbers and then, optionally, a word that may hold numbers and commas itself."""
    fields = line.split(",", 8)
    return make_region(fields[:8], "".join(fields[8:]).strip())


def parse_with_slips(line: str) -> Region:
    """Where a corner was clicked twice, half of the word lies outside its polygon. That word is ignored."""
    region = parse_quadrilateral(line)
    if cv2.contourArea(region.points) >= _LEAST_FILL * np.prod(cv2.minAreaRect(region.points)[1]):
        return region
    return make_region([region.points.min(axis=0), region.points.max(axis=0)], ignored=True)


def parse_xs_then_ys(line: str) -> Region:
    """Four x values, four y values and the script's name. The words are not transcribed."""
    return make_region(np.reshape(line.split(",")[:8], (2, 4)).T.tolist())


def signs(folders: Folders) -> Iterator[Sample]:
    with open_repository(folders.clones, "iilabau/AU-MSTRdataset") as repository:
        for path in repository.paths("Trainset/", ".png"):
            script, number = path.split("/")[1], _stem(path).removeprefix("img_")
            label = repository.read(f"Trainset/{script}/GT/GT{number}.txt")
            name = f"{script.lower()}_{number}"
            yield from _with_polygons(name, repository.read(path), label, parse_with_slips)


def hindi(folders: Folders) -> Iterator[Sample]:
    with open_repository(folders.clones, "dev-shah-2073/patchwise-scene-text-detection") as repository:
        for path in repository.paths("Data/Images/", ".jpg"):
            label = repository.read(f"Data/Annotation/{_stem(path)}.txt")
            yield from _with_polygons(_stem(path), repository.read(path), label, parse_xs_then_ys)


def icdar15(folders: Folders) -> Iterator[Sample]:
    with open_repository(folders.clones, "Thienshinn1608/text-segmentation-mser-ocr") as repository:
        for path in repository.paths("Dataset/CH4-Dataset-Image/", ".jpg"):
            label = repository.read(f"Dataset/CH4-Dataset-gt(text)/gt_{_stem(path)}.txt")
            yield from _with_polygons(_stem(path), repository.read(path), label)


def streets(folders: Folders) -> Iterator[Sample]:
    split = folders.base / "scene-boxes/train"
    for path in find_pictures(split / "images"):
        yield Sample(path.stem, path.read_bytes(), read_regions(split / "polygons" / f"{path.stem}.txt"))


def pages(folders: Folders) -> Iterator[Sample]:
    split = folders.base / "documents/train"
    for path in find_pictures(split / "images"):
        mask = _is_bright((split / "masks" / f"{path.stem}.png").read_bytes())
        yield Sample(path.stem, path.read_bytes(), mask=mask)
    with open_repository(folders.clones, "RichSu95/Document_Binarization_Collection") as repository:
        for source in repository.paths("SauvolaNet/Dataset/", ("_source.png", "_source.bmp")):
            name = _stem(source).removeprefix("TRAIN_").removesuffix("_source")
            if "DIBCO" in name.upper() and not name.startswith(PERMITTED_DIBCO):
                continue
            if name.lower().startswith(PARTLY_LABELLED_PAGES):
                continue
            picture, target = repository.read(source), repository.read(source.replace("_source", "_target"))
            if picture and target:
                bright = _is_bright(target)
                # The collection mixes black and white ink. On every page, there is more paper than ink.
                yield Sample(name.lower(), picture, mask=bright if bright.mean() < 0.5 else ~bright)


def textless(folders: Folders) -> Iterator[Sample]:
    for path in find_pictures(folders.base / "backgrounds"):
        yield Sample(path.stem, path.read_bytes(), regions=())
    yield from _scenes(folders, with_text=False)


def objects(folders: Folders) -> Iterator[Sample]:
    """Everyday photos, one of each ImageNet class. Their only labels are the added ones."""
    for sample in _pictures(folders, "EliSchwartz/imagenet-sample-images", ""):
        yield Sample(sample.name.split("_")[0], sample.picture, regions=())
    yield from _scenes(folders, with_text=True)


def posters(folders: Folders) -> Iterator[Sample]:
    yield from _pictures(folders, "laxmimerit/Movies-Poster_Dataset", "Images/")


def fonts(folders: Folders) -> Iterator[tuple[str, bytes]]:
    """Each font file's name and bytes."""
    with open_repository(folders.clones, "jongrover/all-google-fonts-ttf-only") as repository:
        for path in repository.paths("fonts/", ".ttf"):
            if font := repository.read(path):
                yield PurePosixPath(path).name, font


LABELLED: dict[str, Source] = {
    source.__name__: source for source in (signs, hindi, icdar15, streets, objects, pages, textless)
}
UNLABELLED: dict[str, Source] = {"unlabelled/posters": posters}


def _pictures(folders: Folders, name: str, folder: str) -> Iterator[Sample]:
    with open_repository(folders.clones, name) as repository:
        for path in repository.paths(folder, (".jpg", ".jpeg")):
            if picture := repository.read(path):
                yield Sample(_stem(path), picture)


def _scenes(folders: Folders, with_text: bool) -> Iterator[Sample]:
    """These were published as having no text, but some have a watermark or a distant sign."""
    labelled = read_added_labels("objects")
    for sample in _pictures(folders, "penny4860/Weakly-Supervised-Text-Detection", "dataset/train/negative/"):
        if ((name := f"scene_{sample.name}") in labelled) == with_text:
            yield Sample(name, sample.picture, regions=())


def _with_polygons(
    name: str,
    picture: bytes | None,
    label: bytes | None,
    parse: Callable[[str], Region] = parse_quadrilateral,
) -> Iterator[Sample]:
    if picture and label:
        lines = label.decode("utf-8-sig", errors="replace").splitlines()
        yield Sample(name, picture, [parse(line) for line in lines if line.strip()])


def _is_bright(picture: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(picture)).convert("L")) > 127


def _stem(path: str) -> str:
    return PurePosixPath(path).stem
