"""SegFormer's MLP decoder, with optional refinement at full resolution."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mmcv.cnn import ConvModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor, nn

from .features import GuidedFeatures
from .layers import channels_last, in_bands, is_cpu_inference, pointwise, resize, resize_rows
from .refinement import GatedRefinement


@MODELS.register_module()
class EAFormerHead(BaseDecodeHead):
    """Without ``refine``, the same function and parameter names as mmseg's ``SegformerHead``.

    Args:
        refine: Return logits at the picture's size, corrected by ``GatedRefinement``, not at stride 4.
        **head_options: The rest of ``BaseDecodeHead``'s, such as ``loss_decode`` and ``dropout_ratio``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (64, 128, 320, 512),
        channels: int = 256,
        num_classes: int = 2,
        refine: bool = False,
        refine_channels: int = 32,
        **head_options: Any,
    ) -> None:
        defaults = dict(
            in_index=tuple(range(len(in_channels))),
            out_channels=num_classes,
            norm_cfg=dict(type="BN"),
            loss_decode=dict(type="TextLoss"),
        )
        options = defaults | head_options
        super().__init__(
            in_channels, channels, num_classes=num_classes, input_transform="multiple_select", **options
        )
        self.convs = nn.ModuleList(
            ConvModule(width, channels, 1, norm_cfg=self.norm_cfg, act_cfg=self.act_cfg)
            for width in in_channels
        )
        self.fusion_conv = ConvModule(channels * len(in_channels), channels, 1, norm_cfg=self.norm_cfg)
        self.refinement = GatedRefinement(channels, refine_channels, self.out_channels) if refine else None

    def _share(self, index: int, level: Tensor) -> Tensor:
        """The fusing convolution commutes with resizing, so each level takes its share while still small."""
        fusing = self.fusion_conv.conv
        weight = fusing.weight[:, index * self.channels : (index + 1) * self.channels]
        return pointwise(self.convs[index](channels_last(level)), weight, None if index else fusing.bias)

    def _fuse(self, finest: Tensor, coarser_shares: Sequence[Tensor], top: int, bottom: int) -> Tensor:
        fused = self._share(0, finest[:, :, top:bottom])
        for share in coarser_shares:
            fused += resize_rows(share, finest.shape[2:], top, bottom, self.align_corners)
        return self.fusion_conv.activate(
            self.fusion_conv.norm(fused) if self.fusion_conv.with_norm else fused
        )

    def _rows_per_band(self, levels: Sequence[Tensor]) -> int:
        height = levels[0].shape[2]
        per_pixel_norm = not self.training and (self.norm_cfg or {}).get("type") in (None, "BN", "SyncBN")
        whole_ratios = not self.align_corners and not any(height % level.shape[2] for level in levels)
        return 32 if is_cpu_inference(levels[0]) and per_pixel_norm and whole_ratios else height

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        levels = self._transform_inputs(inputs)
        shares = [self._share(index, levels[index]) for index in range(1, len(levels))]
        fuse, height = partial(self._fuse, levels[0], shares), levels[0].shape[2]
        if self.refinement is None:
            logits = in_bands(lambda *band: self.cls_seg(fuse(*band)), height, self._rows_per_band(levels))
            return logits.float().contiguous()
        if not isinstance(inputs, GuidedFeatures) or inputs.guidance is None:
            raise ValueError(
                "refine=True needs the picture and its text edges: use a model of type='EAFormer' "
                "with neck=dict(type='TextEdgeExtractor')."
            )
        features = fuse(0, height)
        logits = self.cls_seg(features).float().contiguous()
        correction = self.refinement(features, inputs.inputs, inputs.guidance.text_edges)
        return resize(logits, correction.shape[2:], self.align_corners) + correction

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: SampleList) -> dict[str, Tensor]:
        """As mmseg's, less its pixel accuracy, which is slow, stalls a GPU and says little about text."""
        labels = self._stack_batch_gt(batch_data_samples)
        logits = resize(seg_logits, labels.shape[2:], self.align_corners)
        weight = self.sampler.sample(logits, labels) if self.sampler else None
        losses: dict[str, Tensor] = {}
        for term in self.loss_decode if isinstance(self.loss_decode, nn.ModuleList) else [self.loss_decode]:
            value = term(logits, labels[:, 0], weight=weight, ignore_index=self.ignore_index)
            name = str(term.loss_name)
            losses[name] = losses.get(name, 0) + value
        return losses
