"""One picture with its labels, and how it is stored in a folder data set."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from eaformer.files import write_atomically
from eaformer.labels.polygons import write_regions
from eaformer.labels.regions import Region

LONGEST_SIDE = 1280  # of photos; larger ones only slow down loading
JPEG_QUALITY = 92


@dataclass(frozen=True)
class Sample:
    name: str
    picture: bytes
    regions: Sequence[Region] | None = None  # in the pixels of the upright picture
    mask: np.ndarray | None = None  # bool, True for text


def store_labelled(sample: Sample, split: Path, added: Sequence[Region] = ()) -> None:
    """Write a sample into images/ and polygons/ or masks/, unless an earlier run has.

    The ``added`` regions are in the pixels of the picture as it is stored.
    """
    if _is_stored(sample, split / "images"):
        return
    # Pages keep their size, since a resampled mask is no longer exact.
    data, suffix, scale = _prepare(sample.picture, shrink=sample.mask is None)
    if sample.mask is not None:
        mask = Image.fromarray(sample.mask.astype(np.uint8) * 255)
        write_atomically(split / "masks" / f"{sample.name}.png", _encode(mask, ".png"))
    if sample.regions is not None:
        scaled = [replace(region, points=region.points * scale) for region in sample.regions]
        write_regions(split / "polygons" / f"{sample.name}.txt", [*scaled, *added])
    write_atomically(split / "images" / f"{sample.name}{suffix}", data)  # last, as it marks the sample done


def store_unlabelled(sample: Sample, folder: Path) -> None:
    if not _is_stored(sample, folder):
        data, suffix, _ = _prepare(sample.picture, shrink=True)
        write_atomically(folder / f"{sample.name}{suffix}", data)


def _is_stored(sample: Sample, folder: Path) -> bool:
    return any((folder / f"{sample.name}{suffix}").exists() for suffix in (".jpg", ".png"))


def _prepare(data: bytes, shrink: bool) -> tuple[bytes, str, float]:
    """An upright picture's bytes, their suffix, and the factor by which it was shrunk."""
    image: Image.Image = Image.open(io.BytesIO(data))
    scale = min(1.0, LONGEST_SIDE / max(image.size)) if shrink else 1.0
    is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    if scale == 1 and is_upright and image.mode in ("RGB", "L") and image.format in ("JPEG", "PNG"):
        return data, ".jpg" if image.format == "JPEG" else ".png", scale
    if scale < 1:
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BICUBIC, reducing_gap=1)
    suffix = ".jpg" if shrink else ".png"
    return _encode(ImageOps.exif_transpose(image).convert("RGB"), suffix), suffix, scale


def _encode(image: Image.Image, suffix: str) -> bytes:
    buffer = io.BytesIO()
    if suffix == ".jpg":
        image.save(buffer, "JPEG", quality=JPEG_QUALITY)
    else:
        image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
