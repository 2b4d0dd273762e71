"""Pictures in, masks out."""

import math
import os
import zlib
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import PathLike
from ..images.pictures import MAX_PIXELS, to_rgb
from .backend import PRECISIONS, Backend, open_backend, torch_backend
from .dbnet import DBNet, DBNetSettings
from .detection import find_words
from .inputs import Picture, read_input
from .judging import Opinion, ask_judge, look_closely
from .network import Logits, View, Window, canny_thresholds, hint_shape, run_network
from .result import NOT_TEXT, Prediction
from .scales import Passes, at_every_scale, at_one_scale
from .verdict import drop_doubted
from .weights import BUNDLED_WEIGHTS, Weights, read_weights

MAX_DILATE = 255
_BOX_CONTEXT = 32  # pixels round a box that the network sees, so that letters on its border are whole


class Predictor:
    """Finds the pixels of text. One instance may be called from several threads, and after a fork.

    Args:
        weights: A file from ``eaformer train`` or ``export``; by default, the bundled weights. Or an
            ``EAFormer``, which is then altered for speed and cannot be trained.
        device: Such as ``"cpu"`` or ``"cuda:1"``. By default, a GPU if torch can use one.
        threshold: A pixel is text when its probability is above this.
        dilate: Grow the mask by this many pixels.
        scale: Run one pass with the picture scaled by this, in place of choosing scales.
        precision: ``"int8"``, ``"bf16"``, ``"fp32"``, or ``"auto"`` for the fastest here.
        detector: The ONNX file of a DBNet. It guides the model, and only text inside its words is kept.
        threads: The cores that one call may use. By default, all.
    """

    def __init__(
        self,
        weights: Any = None,
        device: Any = None,
        threshold: float = 0.5,
        dilate: int = 0,
        scale: float | None = None,
        precision: str = "auto",
        detector: PathLike | None = None,
        threads: int | None = None,
    ) -> None:
        _check_settings(threshold, dilate, scale, precision, threads)
        self.threshold, self.dilate, self._detector_file = threshold, int(dilate), detector
        self.backend: Backend
        if weights is None or isinstance(weights, str | os.PathLike | Weights):
            self.weights = (
                weights if isinstance(weights, Weights) else read_weights(weights or BUNDLED_WEIGHTS)
            )
            self.backend = open_backend(self.weights, device, precision, threads)
        else:
            self.backend, self.weights = torch_backend().open_model(weights, device, precision, threads)
        self.device = self.backend.device
        try:
            dbnet_settings = self._follow_description(self.weights.description, scale)
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{self.weights.source} has settings that cannot be used: {error}.") from error
        if dbnet_settings and detector is None:
            raise InputError("This model needs its DBNet. Give the ONNX file with --detector.")
        self._detector = (
            None if detector is None else DBNet(detector, dbnet_settings or DBNetSettings(), threads)
        )

    def _follow_description(self, description: dict[str, Any], scale: float | None) -> DBNetSettings | None:
        """Returns the settings of the DBNet that the model was trained with, if any."""
        testing = description.get("test_cfg") or {}
        # Coarse passes would miss the text for weights that never saw it so small.
        self.scale = 1 if scale is None and not testing.get("every_scale") else scale
        self.passes = Passes.from_config(testing.get("passes", {}))
        self.verdict = testing.get("verdict") if self.weights.has_judge else None
        self.run = partial(run_network, self.backend, canny_thresholds(description))
        detector = dict((description.get("neck") or {}).get("detector") or {})
        return DBNetSettings(**detector) if detector.pop("type", None) == "OnnxDBNet" else None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for predictors that give the same results. It holds no path."""
        detector = self._detector_file and zlib.crc32(Path(self._detector_file).read_bytes())
        settings = self.threshold, self.dilate, self.scale and float(self.scale), self.backend.precision
        return repr((self.weights.checksum, detector, *settings))

    def __call__(self, picture: Picture, box: Sequence[int] | None = None) -> Prediction:
        """``picture`` is a path, a PIL image, or an array that is grey, RGB or RGBA (not OpenCV's BGR).

        With a ``box`` of x, y, width and height, only the text in it is looked for.
        """
        rgb, original = read_input(picture)
        find = self.logits if box is None else partial(self._logits_in_box, box=box)
        least_logit = math.log(self.threshold / (1 - self.threshold))
        return Prediction(
            *find(rgb), original, lambda other: find(to_rgb(other)).strokes, least_logit, self.dilate
        )

    def view(self, rgb: np.ndarray) -> View:
        return View(rgb, None if self._detector is None else find_words(self._detector, rgb))

    def logits(self, rgb: np.ndarray) -> Logits:
        if self.scale is not None and rgb.shape[0] * rgb.shape[1] * self.scale * self.scale > MAX_PIXELS:
            raise InputError(
                f"At scale {self.scale:g} the picture is above the limit of {MAX_PIXELS:,} pixels."
            )
        logits, opinion = self.unjudged_logits(rgb)
        if opinion and self.verdict:
            drop_doubted(logits, opinion, partial(look_closely, self.backend.judge, rgb), self.verdict)
        return logits

    def unjudged_logits(self, rgb: np.ndarray) -> tuple[Logits, Opinion | None]:
        """With the opinion of the judge, if it was asked. So far that has only said where to look."""
        view, opinion = self.view(rgb), None
        if self.scale is None:
            opinion = ask_judge(self.backend.judge, rgb) if self.verdict else None
            logits = at_every_scale(self.run, view, self.passes, opinion.log_odds if opinion else None)
        else:
            logits = at_one_scale(self.run, view, self.scale)
        if view.words is not None:
            logits.strokes[view.words == 0] = NOT_TEXT
        return logits, opinion

    def _logits_in_box(self, rgb: np.ndarray, box: Sequence[int]) -> Logits:
        inside, seen = _box_windows(box, rgb.shape)
        part = self.logits(np.ascontiguousarray(rgb[seen]))
        strokes = np.full(rgb.shape[:2], NOT_TEXT, np.float32)
        hints = np.full((*hint_shape(rgb.shape), part.hints.shape[2]), NOT_TEXT, np.float32)
        top, left = seen[0].start, seen[1].start
        rows, columns = strokes[inside].shape
        strokes[inside] = part.strokes[inside[0].start - top :, inside[1].start - left :][:rows, :columns]
        hints[top // 2 :, left // 2 :][: len(part.hints), : part.hints.shape[1]] = part.hints
        return Logits(strokes, hints)


def _check_settings(
    threshold: float, dilate: int, scale: float | None, precision: str, threads: int | None
) -> None:
    if not 0 < threshold < 1:
        raise InputError(f"The threshold must lie between 0 and 1, not {threshold}.")
    if dilate not in range(MAX_DILATE + 1):
        raise InputError(f"dilate must be a whole number from 0 to {MAX_DILATE}, not {dilate}.")
    if scale is not None and not 0 < scale < math.inf:
        raise InputError(f"The scale must be a number above 0, not {scale}.")
    if precision not in PRECISIONS:
        raise InputError(f"The precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
    if threads is not None and threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}.")


def _box_windows(box: Sequence[int], shape: tuple[int, ...]) -> tuple[Window, Window]:
    """The box's pixels, and the same with context, which starts on a pixel of the hints."""
    x, y, width, height = map(int, box)
    if min(width, height) < 1 or x >= shape[1] or y >= shape[0] or min(x + width, y + height) < 1:
        raise InputError(
            f"The box {x},{y},{width},{height} holds nothing of a picture of {shape[1]}×{shape[0]}."
        )
    inside = slice(max(y, 0), y + height), slice(max(x, 0), x + width)
    rows, columns = (slice(max(s.start - _BOX_CONTEXT, 0) // 2 * 2, s.stop + _BOX_CONTEXT) for s in inside)
    return inside, (rows, columns)
