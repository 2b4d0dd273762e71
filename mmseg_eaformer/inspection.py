"""One figure of what a model sees at each step."""

import io
import math

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from eaformer.images.resizing import rescaled
from eaformer.prediction.predictor import Predictor

from .deploy.torch_backend import margin
from .models.backbone import STRIDES

LONGEST_SIDE = 1024
_COLUMNS = 5
_PALETTE = np.array(
    [(230, 159, 0), (86, 180, 233), (0, 120, 90), (240, 228, 66), (0, 60, 130), (213, 94, 0)], np.uint8
)
MOST_CLUSTERS = len(_PALETTE)


def cluster_features(level: Tensor, count: int) -> np.ndarray:
    """(C, H, W) features -> (H, W) K-means clusters, numbered from the largest."""
    vectors = np.ascontiguousarray(level.float().flatten(1).T.cpu().numpy())
    if len(vectors) <= count:
        return np.arange(len(vectors)).reshape(level.shape[1:])
    cv2.setRNGSeed(0)
    stop = cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 20, 1e-3
    clusters: np.ndarray = cv2.kmeans(vectors, count, None, stop, 2, cv2.KMEANS_PP_CENTERS)[1]  # type: ignore[call-overload]
    return np.argsort(np.argsort(-np.bincount(clusters.ravel())))[clusters].reshape(level.shape[1:])


@torch.inference_mode()
def inspect_steps(predictor: Predictor, rgb: np.ndarray, clusters: int) -> dict[str, np.ndarray]:
    """Pictures by title. The mask is ``predictor``'s own, and the rest come from a single pass."""
    rgb = rescaled(rgb, min(LONGEST_SIDE / max(rgb.shape[:2]), 1))
    height, width = rgb.shape[:2]
    pixels = predictor.with_words(rgb)
    features = predictor.network.features(pixels)
    panels = {"Picture": rgb}
    if guidance := features.guidance:
        panels["All edges"] = guidance.edges[0, 0, :height, :width].cpu().numpy()
        if guidance.area_logits is not None:
            panels["Text area"] = margin(guidance.area_logits, features, rgb.shape)[0].sigmoid().cpu().numpy()
            panels["Text edges"] = guidance.text_edges[0, 0, :height, :width].cpu().numpy()
    panels["Mask"] = predictor.from_pixels(pixels).mask / 255
    for stage, (level, stride) in enumerate(zip(features, STRIDES, strict=True), start=1):
        inside = level[0, :, : math.ceil(height / stride), : math.ceil(width / stride)]
        panels[f"Stage {stage}: K-means of its features"] = _PALETTE[cluster_features(inside, clusters)]
    return panels


def draw_panels(panels: dict[str, np.ndarray]) -> np.ndarray:
    from matplotlib.figure import Figure  # slow to import, and prediction does not need it

    height, width = panels["Picture"].shape[:2]
    inches = 5 * np.array([width, height]) / max(width, height)
    size = _COLUMNS * max(inches[0], 3), 2 * (inches[1] + 0.6)
    figure, png = Figure(size, layout="constrained"), io.BytesIO()
    first_stage = len(panels) - len(STRIDES)
    for index, (title, panel) in enumerate(panels.items()):
        place = index if index < first_stage else _COLUMNS + index - first_stage
        axes = figure.add_subplot(2, _COLUMNS, place + 1, title=title, xticks=[], yticks=[])
        axes.imshow(panel, cmap="gray", vmin=0, vmax=1, extent=(0, width, height, 0))
    figure.savefig(png, format="png", dpi=120)
    return np.asarray(Image.open(png).convert("RGB"))
