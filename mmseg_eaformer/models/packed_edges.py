"""Collecting the Canny edges that the loader's workers found for a batch."""

import warnings

import torch
import torch.nn.functional as F
from mmseg.utils import SampleList
from torch import Tensor

from .canny import CannyEdges, Sizes


def packed_edges(
    samples: SampleList, canny: CannyEdges, sizes: Sizes, canvas: tuple[int, ...]
) -> Tensor | None:
    """(B, 1, *canvas), or ``None`` unless ``PackTextInputs`` gave each sample what ``canny`` would."""
    padded = []
    for sample, (height, width) in zip(samples, sizes, strict=True):
        edges = sample.get("canny_edges")
        if edges is None or edges.shape != (height, width):
            return None
        if edges.thresholds != (canny.low, canny.high):
            warnings.warn(
                f"The model finds its edges again, because the pipeline used canny={edges.thresholds}. "
                f"To save that time, give PackTextInputs canny=({canny.low}, {canny.high}).",
                stacklevel=1,
            )
            return None
        padded.append(F.pad(edges.data, (0, canvas[1] - width, 0, canvas[0] - height)))
    return torch.stack(padded).float()
