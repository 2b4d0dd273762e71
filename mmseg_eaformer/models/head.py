"""SegFormer's MLP decoder, with optional refinement at full resolution."""

from collections.abc import Sequence
from typing import Any

from mmcv.cnn import ConvModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor, nn

from .features import GuidedFeatures
from .layers import channels_last, pointwise, resize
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

    def _fuse(self, levels: Sequence[Tensor]) -> Tensor:
        """The fusing convolution commutes with resizing, so each level takes its share while still small."""
        fusion = self.fusion_conv
        weights = fusion.conv.weight.split(self.channels, dim=1)
        fused = pointwise(self.convs[0](channels_last(levels[0])), weights[0], fusion.conv.bias)
        for index in range(1, len(levels)):
            share = pointwise(self.convs[index](channels_last(levels[index])), weights[index])
            fused += resize(share, fused.shape[2:], self.align_corners)
        return fusion.activate(fusion.norm(fused) if fusion.with_norm else fused)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        features = self._fuse(self._transform_inputs(inputs))
        logits = self.cls_seg(features).float().contiguous()
        if self.refinement is None:
            return logits
        if not isinstance(inputs, GuidedFeatures) or inputs.guidance is None:
            raise ValueError(
                "refine=True needs the picture and its text edges: use a model of type='EAFormer' "
                "with neck=dict(type='TextEdgeExtractor')."
            )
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
