"""Words as a LabelMe file."""

import base64
import os
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ..editing.words import Word
from ..files import real_path
from .tasks import Task


def image_path(task: Task) -> str:
    """LabelMe needs the way from its file to the picture. It is relative wherever it can be."""
    picture, folder = real_path(task.job.source), task.job.stem.parent
    return os.path.relpath(picture, folder) if picture.drive == folder.drive else str(picture)


def labelme_document(words: Sequence[Word], task: Task, rgb: np.ndarray) -> dict[str, Any]:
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
    # LabelMe cannot open a PDF, and would show the first page for every page of a TIFF.
    needs_copy = task.document.page_count > 1 or task.job.source.suffix.lower() == ".pdf"
    return {
        "version": "5.0.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": image_path(task),
        "imageData": _as_jpeg_in_base64(rgb) if needs_copy else None,
        "imageHeight": rgb.shape[0],
        "imageWidth": rgb.shape[1],
    }


def _as_jpeg_in_base64(rgb: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return base64.b64encode(jpeg.tobytes()).decode()
