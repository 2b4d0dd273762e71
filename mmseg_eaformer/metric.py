"""The scores as an mmseg evaluator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from eaformer.errors import InputError
from eaformer.files import PathLike, write_atomically
from eaformer.images.pictures import encode_png
from eaformer.labels.masks import TEXT
from eaformer.scoring.mask_scores import BOUNDARY_WIDTH, count_pixels
from eaformer.scoring.polygon_scores import count_words
from eaformer.scoring.scores import Counts, scores


@dataclass(frozen=True)
class _Result:
    picture: str
    output: Path | None
    counts: Counts | None


@METRICS.register_module()
class TextSegMetric(BaseMetric):
    """fgIoU, both F-scores, precision, recall and boundary IoU, in percent, at the original size.

    Pictures with only polygons are scored apart, by pixel precision and word recall.

    Args:
        boundary_width: How far inside its outline a mask counts for ``BoundaryIoU``, in pixels.
        output_dir: A folder for the predicted masks, as 0/255 PNG files. ``mim test --out`` sets it.
        keep_results: Has no effect. ``mim test --out`` passes it.
        format_only: Write the masks and score nothing.
        collect_device, collect_dir, prefix: As in mmengine's ``BaseMetric``.
    """

    default_prefix = ""  # no prefix, and no warning about that

    def __init__(
        self,
        boundary_width: int = BOUNDARY_WIDTH,
        output_dir: PathLike | None = None,
        keep_results: bool = False,
        format_only: bool = False,
        collect_device: str = "cpu",
        collect_dir: str | None = None,
        prefix: str | None = None,
    ) -> None:
        if boundary_width < 1:
            raise InputError(f"boundary_width must be 1 or more, not {boundary_width}.")
        super().__init__(collect_device=collect_device, collect_dir=collect_dir, prefix=prefix)
        self.boundary_width = boundary_width
        self.output_dir = output_dir
        self.format_only = format_only

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        # One result a picture, so that mmengine can drop the repeats that even out the processes' shares.
        for sample in data_samples:
            predicted = _plane(sample["pred_sem_seg"]["data"]) == TEXT
            counts = None if self.format_only else self._count(predicted, sample)
            self.results.append(_Result(sample.get("img_path", ""), self._write(predicted, sample), counts))

    def compute_metrics(self, results: list[_Result]) -> dict[str, float]:
        sources: dict[Path, str] = {}
        for result in results:
            picture, output = result.picture, result.output
            if output and sources.setdefault(output, picture) != picture:
                raise InputError(
                    f"{sources[output]} and {picture} were both written to {output}. Rename one."
                )
        return scores([result.counts for result in results if result.counts])

    def _count(self, predicted: np.ndarray, sample: dict[str, Any]) -> Counts:
        if "ori_regions" in sample:
            return count_words(predicted, sample["ori_regions"])
        if "gt_sem_seg" not in sample:
            raise InputError(
                "The test pipeline loads no labels. Add LoadAnnotations, or set format_only=True."
            )
        labels = _plane(sample["gt_sem_seg"]["data"])
        if labels.shape != predicted.shape:
            raise InputError(
                f"{sample.get('img_path', 'A picture')} has labels of shape {labels.shape}, a prediction of "
                f"shape {predicted.shape}. In a test pipeline, LoadAnnotations comes after Resize."
            )
        return count_pixels(predicted, labels, self.boundary_width)

    def _write(self, predicted: np.ndarray, sample: dict[str, Any]) -> Path | None:
        if self.output_dir is None:
            return None
        output = Path(self.output_dir, f"{sample.get('sample_name') or Path(sample['img_path']).stem}.png")
        inputs = filter(None, (sample.get("img_path"), sample.get("seg_map_path")))
        if output.resolve() in [Path(path).resolve() for path in inputs]:
            raise InputError(f"{output} is part of the data set. Choose another output folder.")
        write_atomically(output, encode_png(predicted))
        return output


def _plane(tensor: torch.Tensor) -> np.ndarray:
    """(height, width) uint8, with or without the leading 1 that test-time augmentation may drop."""
    return tensor.reshape(tensor.shape[-2:]).to(torch.uint8).contiguous().cpu().numpy()
