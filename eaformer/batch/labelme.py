"""Words as a LabelMe file."""

import json
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..editing.words import Word
from ..errors import InputError
from ..files import read_json, write_atomically


def _signature(document: dict[str, Any]) -> str:
    """LabelMe keeps fields that it does not know, so only a checksum tells whether a file was edited."""
    labels = json.dumps([document.get("shapes"), document.get("flags")])
    return f"mmseg_eaformer {zlib.crc32(labels.encode()):08x}"


def _holds_only_predictions(path: Path) -> bool:
    try:
        document = read_json(path)
    except InputError:
        return False
    return isinstance(document, dict) and document.get("generator") == _signature(document)


def write_labelme(path: Path, words: Sequence[Word], picture: Path, shape: tuple[int, ...]) -> None:
    if path.exists() and not _holds_only_predictions(path):
        raise InputError(
            f"{path} was made or edited elsewhere, so it is kept. Move it, or choose another folder."
        )
    shapes = [
        {
            "label": "text",
            "points": word.polygon.astype(float).round(1).tolist(),
            "score": round(word.score, 4),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        for word in words
    ]
    picture = picture.resolve()
    same_drive = picture.drive == path.drive
    document: dict[str, Any] = {
        "version": "5.0.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": os.path.relpath(picture, path.parent) if same_drive else str(picture),
        "imageData": None,
        "imageHeight": shape[0],
        "imageWidth": shape[1],
    }
    write_atomically(path, json.dumps(document | {"generator": _signature(document)}).encode())
