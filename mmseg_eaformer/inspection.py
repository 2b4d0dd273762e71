"""One figure of what a model sees at each step."""

import io
import math
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from eaformer.images.resizing import rescaled
from eaformer.prediction.network import View, canny_thresholds, network_inputs
from eaformer.prediction.predictor import Predictor

from .deploy.parts import StrokePart, log_odds
from .deploy.torch_backend import TorchBackend
from .deploy.weights import build_model
from .models.layers import resize
from .models.precision import precision_context

LONGEST_SIDE = 1024
_COLUMNS = 5
_STAGE = "Stage"
_PALETTE = np.array(
    [(230, 159, 0), (86, 180, 233), (0, 120, 90), (240, 228, 66), (0, 60, 130), (213, 94, 0)], np.uint8
)
MOST_CLUSTERS = len(_PALETTE)


def cluster_features(level: Tensor, count: int) -> np.ndarray:
    """(C, H, W) features -> (H, W) K-means clusters, numbered from the largest."""
    vectors = np.ascontiguousarray(level.float().flatten(1).T.cpu().numpy())
    if len(vectors) <= count:
        return np.arange(len(vectors)).reshape(level.shape[1:])
    stop = cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 20, 1e-3
    with ThreadPoolExecutor(1) as pool:  # a new thread starts OpenCV's random numbers afresh, and leaves ours
        clusters: np.ndarray = pool.submit(
            cv2.kmeans, vectors, count, None, stop, 2, cv2.KMEANS_PP_CENTERS
        ).result()[1]  # type: ignore[arg-type]
    return np.argsort(np.argsort(-np.bincount(clusters.ravel())))[clusters].reshape(level.shape[1:])


@torch.inference_mode()
def inspect_steps(predictor: Predictor, rgb: np.ndarray, clusters: int) -> dict[str, np.ndarray]:
    """Pictures by title. The mask is ``predictor``'s own, and the rest come from a single pass in torch."""
    rgb = rescaled(rgb, min(LONGEST_SIDE / max(rgb.shape[:2]), 1))
    height, width = rgb.shape[:2]
    backend = predictor.backend
    part = (
        backend.stroke_part
        if isinstance(backend, TorchBackend)
        else StrokePart(build_model(predictor.weights))
    )
    view, canny = predictor.view(rgb), canny_thresholds(predictor.weights.description)
    padded, edges = (torch.from_numpy(array).to(backend.device) for array in network_inputs(view, canny))
    with precision_context("bf16" if backend.precision == "bf16" else "fp32", padded.device):
        features = part.features(padded[None], edges[None, None])

    def inside(maps: Tensor) -> np.ndarray:
        return resize(maps.float(), padded.shape[:2])[0, 0, :height, :width].cpu().numpy()

    panels, levels = {"Picture": rgb}, list(features)
    if guidance := features.guidance:
        panels["All edges"] = (
            network_inputs(View(rgb), canny)[1][:height, :width] if canny else inside(guidance.edges)
        )
        if guidance.area_logits is not None:
            own_area = inside(log_odds(guidance.area_logits).sigmoid())
            panels["Text area"] = own_area if view.words is None else view.words / 255
            panels["Text edges"] = inside(guidance.text_edges)
    panels["Mask"] = predictor(rgb).mask / 255
    for stage, level in enumerate(levels, start=1):
        stride = len(padded) // level.shape[2]
        own = level[0, :, : math.ceil(height / stride), : math.ceil(width / stride)]
        panels[f"{_STAGE} {stage}: K-means of its features"] = _PALETTE[cluster_features(own, clusters)]
    return panels


def draw_panels(panels: dict[str, np.ndarray]) -> np.ndarray:
    from matplotlib.figure import Figure  # slow to import, and prediction does not need it

    height, width = panels["Picture"].shape[:2]
    inches = 5 * np.array([width, height]) / max(width, height)
    size = _COLUMNS * max(inches[0], 3), 2 * (inches[1] + 0.6)
    figure, png = Figure(size, layout="constrained"), io.BytesIO()
    first_stage = sum(not title.startswith(_STAGE) for title in panels)
    for index, (title, panel) in enumerate(panels.items()):
        place = index if index < first_stage else _COLUMNS + index - first_stage
        axes = figure.add_subplot(2, _COLUMNS, place + 1, title=title, xticks=[], yticks=[])
        axes.imshow(panel, cmap="gray", vmin=0, vmax=1, extent=(0, width, height, 0))
    figure.savefig(png, format="png", dpi=120)
    return np.asarray(Image.open(png).convert("RGB"))
