"""Model-labelled strokes for a whole set's pictures that have only polygons."""

import json
from pathlib import Path

from tqdm import tqdm

from eaformer.files import read_json, write_atomically
from eaformer.images.pictures import encode_png
from eaformer.prediction.predictor import Predictor

from ..datasets.survey import Survey, read_sample
from .pseudo_labels import label_words

SOURCES = "sources.json"  # for each mask, the digest of the picture and polygons that it was drawn from


def draw_strokes(training: Survey, folder: Path, weights: Path | None = None) -> None:
    """Trained on polygons alone, the model would see only background, and unlearn text."""
    has_strokes = training.dataset.reader.has_strokes
    outlined = [measured for measured in training.pictures if not has_strokes(measured.picture)]
    if outlined:
        _remove_stale(folder, {measured.picture.name: measured.digest for measured in outlined})
    missing = [one.picture for one in outlined if not (folder / f"{one.picture.name}.png").exists()]
    if not missing:
        return
    predictor = Predictor(weights, scale=1)
    for picture in tqdm(missing, desc="Drawing strokes inside the polygons", disable=None):
        rgb, targets = read_sample(training.dataset, picture)
        label_words(predictor, rgb, targets["ori_regions"], targets["gt_seg_map"])
        write_atomically(folder / f"{picture.name}.png", encode_png(targets["gt_seg_map"]))


def _remove_stale(folder: Path, digests: dict[str, str]) -> None:
    """The list is written after the removals and before any drawing, so a kill leaves no stale mask in it."""
    drawn_from = read_json(folder / SOURCES) if (folder / SOURCES).exists() else {}
    for name, digest in digests.items():
        if drawn_from.get(name) != digest:
            (folder / f"{name}.png").unlink(missing_ok=True)
    write_atomically(folder / SOURCES, json.dumps(drawn_from | digests).encode())
