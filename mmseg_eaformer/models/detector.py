"""The light detector that says where words are."""

from collections.abc import Sequence

import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from .layers import channels_last, lay_channels_last, pointwise, resize
from .pretrained import explain_failed_fetch


@MODELS.register_module()
class TextAreaDetector(BaseModule):
    """Two-class area logits from the concatenated levels of any backbone, and those levels.

    Args:
        body: The backbone's config. By default mmseg's ResNet-18, ``base_channels`` wide.
        in_channels: The widths of the levels that ``body`` returns.
        shrink: The body sees the picture this many times smaller.
        frozen: Keep the weights that ``init_cfg`` loads, and their batch statistics. There is no area loss.
    """

    def __init__(
        self,
        base_channels: int = 56,
        body: dict | None = None,
        in_channels: Sequence[int] | None = None,
        shrink: int = 2,
        frozen: bool = False,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.body = MODELS.build(
            body
            or dict(type="mmseg.ResNet", depth=18, stem_channels=base_channels, base_channels=base_channels)
        )
        lay_channels_last(self.body)
        self.in_channels = list(in_channels or [base_channels << level for level in range(4)])
        self.shrink = shrink
        self.classifier = nn.Conv2d(sum(self.in_channels), 2, 1)
        self.frozen = frozen
        if frozen:
            self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> "TextAreaDetector":
        return super().train(mode and not self.frozen)

    def init_weights(self) -> None:
        with explain_failed_fetch(self.body.init_cfg, "model.neck.detector.body.init_cfg"):
            super().init_weights()

    def forward(self, inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        if self.shrink > 1:
            inputs = F.avg_pool2d(inputs, self.shrink, ceil_mode=True)
        levels = self.body(channels_last(inputs))
        # A 1x1 convolution commutes with resizing, so only two channels a level are enlarged.
        weights = self.classifier.weight.split(self.in_channels, dim=1)
        logits = pointwise(levels[0], weights[0], self.classifier.bias).float().contiguous()
        for level, weight in zip(levels[1:], weights[1:], strict=True):
            logits = logits + resize(pointwise(level, weight).float().contiguous(), levels[0].shape[2:])
        return logits, levels
