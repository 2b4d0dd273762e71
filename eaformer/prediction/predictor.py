"""Pictures in, masks out."""

import math
import os
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from ..editing.words import Word, group_words
from ..errors import InputError
from ..files import PathLike
from ..images.morphology import dilate_round
from ..images.pictures import MAX_PIXELS, count_pages, read_picture, to_rgb
from ..images.resizing import resized
from .scales import at_every_scale, at_one_scale

Picture = PathLike | Image.Image | np.ndarray

MAX_DILATE = 255
_OUTSIDE_WORDS = -20.0  # log-odds below any threshold


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays of the picture's height and width, as it is displayed."""

    mask: np.ndarray  # uint8: 255 on text, 0 elsewhere
    logits: np.ndarray  # float32: the log-odds of text
    least_logit: float = 0.0  # the threshold

    @cached_property
    def probability(self) -> np.ndarray:
        """float32, from 0 to 1."""
        return torch.from_numpy(self.logits).sigmoid().numpy()

    @cached_property
    def words(self) -> list[Word]:
        """The words or lines, each with its own strokes. ``dilate`` does not change them."""
        return group_words((self.logits > self.least_logit).view(np.uint8), self.logits)


class Predictor:
    """Finds the pixels of text. One instance may be called from several threads.

    Args:
        weights: A file from ``eaformer export``, or a model, which is then altered for speed and cannot
            be trained. By default, the bundled weights.
        device: Such as ``"cpu"`` or ``"cuda:1"``. By default, a GPU if there is one.
        threshold: A pixel is text when its probability is above this.
        dilate: Grow the mask by this many pixels, as erasing text needs.
        scale: Run one pass with the picture scaled by this, in place of choosing scales.
        precision: ``"fp32"``, ``"bf16"``, or ``"auto"`` for the faster of them on this hardware.
        detector: The ONNX file of a DBNet. It guides the model, and only text inside its words is kept.
    """

    def __init__(
        self,
        weights: Any = None,
        device: str | torch.device | None = None,
        threshold: float = 0.5,
        dilate: int = 0,
        scale: float | None = None,
        precision: str = "auto",
        detector: PathLike | None = None,
        threads: int | None = None,
    ) -> None:
        if not 0 < threshold < 1:
            raise InputError(f"The threshold must lie between 0 and 1, not {threshold}.")
        if dilate not in range(MAX_DILATE + 1):
            raise InputError(f"dilate must be a whole number from 0 to {MAX_DILATE}, not {dilate}.")
        if scale is not None and not 0 < scale < math.inf:
            raise InputError(f"The scale must be a number above 0, not {scale}.")
        from mmseg_eaformer.deploy.torch_backend import Network, choose_device
        from mmseg_eaformer.deploy.weights import BUNDLED_WEIGHTS, load_weights
        from mmseg_eaformer.models import EAFormer

        from .detection import open_detector

        self.device = choose_device(device)
        model = weights if isinstance(weights, EAFormer) else load_weights(weights or BUNDLED_WEIGHTS)
        self.threshold, self.dilate = threshold, int(dilate)
        # Coarse passes would miss the text for weights that never saw it so small.
        self.scale = 1 if scale is None and not model.test_cfg.get("every_scale") else scale
        self.threads = threads
        sources = [weights or BUNDLED_WEIGHTS, detector]
        contents = [zlib.crc32(Path(s).read_bytes()) for s in sources if isinstance(s, str | os.PathLike)]
        self.fingerprint = repr((contents, threshold, dilate, scale, precision))
        self.network = Network(model, self.device, precision)
        self._detector = None if detector is None else open_detector(detector, model)

    def __call__(self, picture: Picture) -> Prediction:
        """``picture`` is a path, a PIL image, or an array that is grey, RGB or RGBA (not OpenCV's BGR)."""
        rgb = _read(picture) if isinstance(picture, str | os.PathLike) else to_rgb(picture)
        if self.scale is not None and rgb.shape[0] * rgb.shape[1] * self.scale * self.scale > MAX_PIXELS:
            raise InputError(
                f"At scale {self.scale:g} the picture is above the limit of {MAX_PIXELS:,} pixels."
            )
        return self.from_pixels(self.with_words(rgb))

    def with_words(self, rgb: np.ndarray) -> np.ndarray:
        """The picture as ``Network`` takes it."""
        from .detection import find_words

        return rgb if self._detector is None else np.dstack([rgb, find_words(self._detector, rgb)])

    def from_pixels(self, pixels: np.ndarray) -> Prediction:
        """``pixels`` come from ``with_words``."""
        if self.scale is None:
            logits = at_every_scale(self.network, pixels)
        else:
            logits = resized(at_one_scale(self.network, pixels, self.scale), pixels.shape)
        if self._detector is not None:
            logits[pixels[..., 3] == 0] = _OUTSIDE_WORDS
        least_logit = math.log(self.threshold / (1 - self.threshold))
        mask = dilate_round(logits > least_logit, self.dilate) if self.dilate else logits > least_logit
        return Prediction(mask.view(np.uint8) * 255, logits, least_logit)


def _read(path: PathLike) -> np.ndarray:
    if (pages := count_pages(path)) > 1:
        raise InputError(f"{path} has {pages} pages. Pass each of eaformer.read_pages(path) in turn.")
    return read_picture(path)
