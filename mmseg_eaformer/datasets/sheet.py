"""A contact sheet of what the model is given to learn from."""

import cv2
import numpy as np
import torch

from eaformer.labels.masks import IGNORE, TEXT

from ..models import CannyEdges
from ..models.area_target import area_from_mask
from .survey import Survey, read_sample

_ROWS = 12
_PANEL = (300, 400)  # height and width
_CAPTION = 22
_GUTTER = 4
_IGNORED_COLOUR = (128, 128, 128)
_STROKE_COLOUR, _AREA_COLOUR, _EDGE_COLOUR = (255, 64, 160), (64, 200, 255), (255, 255, 0)


def _panel(
    rgb: np.ndarray, labels: np.ndarray | None, colour: tuple[int, int, int], caption: str
) -> np.ndarray:
    if labels is not None:
        rgb = rgb // 2
        rgb[labels == IGNORE] += np.array(_IGNORED_COLOUR, np.uint8) // 2
        rgb[labels == TEXT] = colour
    scale = min(np.divide(_PANEL, rgb.shape[:2]))
    height, width = (max(int(side * scale), 1) for side in rgb.shape[:2])
    panel = np.zeros((_CAPTION + _PANEL[0], _PANEL[1] + _GUTTER, 3), np.uint8)
    panel[_CAPTION : _CAPTION + height, :width] = cv2.resize(
        rgb, (width, height), interpolation=cv2.INTER_AREA
    )
    return cv2.putText(
        panel, caption, (2, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA
    )


def draw_sheet(survey: Survey) -> np.ndarray:
    """RGB, with a row for each of a few pictures from across the set."""
    rows = []
    for measured in survey.pictures[:: -(-len(survey.pictures) // _ROWS)]:
        rgb, targets = read_sample(survey.dataset, measured.picture)
        mask = targets["gt_seg_map"]
        area = targets["gt_area_map"] if "gt_area_map" in targets else area_from_mask(mask)
        edges = CannyEdges()(torch.from_numpy(rgb).permute(2, 0, 1).flip(0)[None])[0, 0].numpy()
        panels = [
            _panel(rgb, None, _IGNORED_COLOUR, measured.picture.name),
            _panel(rgb, mask, _STROKE_COLOUR, "mask (pale: ignored)"),
            _panel(rgb, area, _AREA_COLOUR, "area target"),
            _panel(rgb, edges, _EDGE_COLOUR, "edges"),
        ]
        rows.append(np.hstack(panels))
    return np.vstack(rows)
