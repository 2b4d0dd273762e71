"""Model-labelled strokes for a whole set's pictures that have only polygons."""

from pathlib import Path

from tqdm import tqdm

from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png
from eaformer.prediction.predictor import Predictor

from ..datasets.survey import Survey, read_sample
from .pseudo_labels import label_words


def draw_strokes(training: Survey, folder: Path, weights: Path | None = None) -> None:
    """Trained on polygons alone, the model would see only background, and unlearn text."""
    pictures = [measured.picture for measured in training.pictures if not measured.picture.mask]
    missing = [picture for picture in pictures if not (folder / f"{picture.name}.png").exists()]
    if not missing:
        return
    predictor = Predictor(weights, scale=1)
    for picture in tqdm(missing, desc="Drawing strokes inside the polygons", disable=None):
        rgb, targets = read_sample(training.dataset, picture)
        label_words(predictor, rgb, targets["ori_regions"], targets["gt_seg_map"])
        write_atomically(folder / f"{picture.name}.png", encode_png(targets["gt_seg_map"]))
