"""Collecting a batch's area targets."""

import torch
import torch.nn.functional as F
from mmseg.structures import SegDataSample
from mmseg.utils import SampleList
from torch import Tensor

from eaformer.errors import InputError
from eaformer.labels.masks import IGNORE, TEXT

from .area_target import area_from_mask

_ENOUGH_MASKS = 32  # in a sound data set, so many with ignored pixels and no text hardly come first


class AreaTargets:
    """Takes the targets that ``PackTextInputs`` made, or derives them for a pipeline that lacks it."""

    def __init__(self) -> None:
        self._seen_text = False
        self._masks_with_ignored = 0

    def _derive(self, sample: SegDataSample) -> Tensor:
        mask = sample.gt_sem_seg.data[0].to("cpu", torch.uint8).numpy()
        if not self._seen_text:
            height, width = sample.get("img_shape", mask.shape)[:2]
            self._seen_text = bool((mask == TEXT).any())
            self._masks_with_ignored += bool((mask[:height, :width] == IGNORE).any())
            if not self._seen_text and self._masks_with_ignored >= _ENOUGH_MASKS:
                raise InputError(
                    f"{_ENOUGH_MASKS} masks, such as {sample.get('seg_map_path')}, hold 255 but no 1. "
                    "To mmseg's own data sets 255 means 'ignore'. Read them with type='TextFolderDataset'."
                )
        return torch.from_numpy(area_from_mask(mask))[None]

    def __call__(self, samples: SampleList, stale: bool = False) -> Tensor:
        """(B, H, W), padded like the masks. ``stale`` says that these have changed since the pipeline."""
        targets = []
        for sample in samples:
            mask = sample.gt_sem_seg.data
            is_packed = "gt_area" in sample and not stale
            area = sample.gt_area.data if is_packed else self._derive(sample).to(mask.device)
            padding = 0, mask.shape[2] - area.shape[2], 0, mask.shape[1] - area.shape[1]
            targets.append(F.pad(area, padding, value=IGNORE))
        return torch.cat(targets)
