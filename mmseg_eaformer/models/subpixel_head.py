"""The bundled model's head: the mask, and two maps that help with erasing and with words."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import SampleList
from torch import Tensor, nn

from eaformer.labels.masks import IGNORE
from eaformer.prediction.network import HINT_STRIDE

HINTS = ("effects", "cores")


def two_classes(log_odds: Tensor) -> Tensor:
    """(B, 1, H, W) -> (B, 2, H, W), with zeros as the background's logits."""
    return F.pad(log_odds.float(), (0, 0, 0, 0, 1, 0))


def hint_labels(sample: SegDataSample, canvas: Sequence[int]) -> Tensor:
    """(2, H / 2, W / 2) for a canvas of (H, W). Padding, and hints that the sample lacks, are ignored."""
    shape = len(HINTS), canvas[0] // HINT_STRIDE, canvas[1] // HINT_STRIDE
    labels = sample.gt_sem_seg.data.new_full(shape, IGNORE, dtype=torch.uint8)
    for name, target in zip(HINTS, labels, strict=True):
        if (known := sample.get(f"gt_{name}")) is not None:
            target[: known.shape[0], : known.shape[1]] = known.data[0]
    return labels


@MODELS.register_module()
class SubpixelHead(BaseDecodeHead):
    """Each position of a stride-2 map gives the logits of its four pixels.

    It also gives, at stride 2, the log-odds of ``effects``, everything that a letter changes, and of
    ``cores``, each word's region shrunk so that neighbours lie apart. These are taught by the samples that
    have ``gt_effects`` or ``gt_cores``.

    Args:
        loss_hints: Config of the loss on each of those two.
        **head_options: The rest of ``BaseDecodeHead``'s, such as ``loss_decode``.
    """

    def __init__(self, in_channels: int = 32, loss_hints: dict | None = None, **head_options: Any) -> None:
        defaults = dict(
            num_classes=2, out_channels=2, dropout_ratio=0, loss_decode=dict(type="mmseg.TextLoss")
        )
        super().__init__(in_channels, in_channels, **defaults | head_options)
        self.conv_seg = nn.Conv2d(in_channels, 4 + len(HINTS), 1)
        self.loss_hints = MODELS.build({"type": "mmseg.TextLoss", **(loss_hints or {})})

    def log_odds(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The strokes' as (B, 1, H, W), and the hints' as (B, 2, H / 2, W / 2)."""
        both = self.conv_seg(self._transform_inputs(inputs)).float().contiguous()
        return F.pixel_shuffle(both[:, :4], 2), both[:, 4:]

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return two_classes(self.log_odds(inputs)[0])

    def loss(self, inputs: Sequence[Tensor], batch_data_samples: SampleList, train_cfg: Any) -> dict:
        labels = self._stack_batch_gt(batch_data_samples)[:, 0]
        hints = torch.stack([hint_labels(sample, labels.shape[1:]) for sample in batch_data_samples])
        return self.loss_by_labels(inputs, labels, hints)

    def loss_by_labels(self, inputs: Sequence[Tensor], labels: Tensor, hints: Tensor) -> dict[str, Tensor]:
        """``labels`` is (B, H, W), and ``hints`` (B, 2, H / 2, W / 2)."""
        strokes, hinted = self.log_odds(inputs)
        losses = {"loss_mask": self.loss_decode(two_classes(strokes), labels, ignore_index=IGNORE)}
        for name, logits, targets in zip(HINTS, hinted.split(1, dim=1), hints.unbind(1), strict=True):
            losses[f"loss_{name}"] = self.loss_hints(two_classes(logits), targets, ignore_index=IGNORE)
        return losses
