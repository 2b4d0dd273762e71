"""SegFormer's MLP decoder, with optional refinement at full resolution.

    fused = ReLU(Norm(W Concat_i(Enlarge(MLP_i(F_i)))))
    logits = Linear(fused)

F_i are the encoder's levels. W acts on single pixels, so it commutes with enlarging. With W_i for its columns
that meet level i, each level can take its share while it is still small:

    share_i = W_i MLP_i(F_i)                                                _share
    fused = ReLU(Norm(Sum_i Enlarge(share_i)))                              _fuse
"""

from collections.abc import Iterable, Sequence
from typing import Any

from mmcv.cnn import ConvModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor, nn

from .bands import can_decode_in_bands, decode_in_bands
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
            loss_decode=dict(type="mmseg.TextLoss"),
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
        fusing = self.fusion_conv.conv
        weight = fusing.weight[:, index * self.channels : (index + 1) * self.channels]
        return pointwise(self.convs[index](channels_last(level)), weight, None if index else fusing.bias)

    def _fuse(self, finest: Tensor, enlarged_shares: Iterable[Tensor]) -> Tensor:
        fused = self._share(0, finest)
        for share in enlarged_shares:
            fused += share
        if self.fusion_conv.with_norm:
            fused = self.fusion_conv.norm(fused)
        return self.fusion_conv.activate(fused)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        finest, *coarser = self._transform_inputs(inputs)
        shares = [self._share(index, level) for index, level in enumerate(coarser, 1)]
        if self._is_pointwise and can_decode_in_bands(finest, shares):
            logits = decode_in_bands(lambda *band: self.cls_seg(self._fuse(*band)), finest, shares)
            return logits.float().contiguous()
        fused = self._fuse(finest, (resize(share, finest.shape[2:], self.align_corners) for share in shares))
        logits = self.cls_seg(fused).float().contiguous()
        return logits if self.refinement is None else self._refine(logits, fused, inputs)

    @property
    def _is_pointwise(self) -> bool:
        """Whether a band of rows gives the same logits alone as in the whole picture."""
        has_fixed_norm = not self.training and (self.norm_cfg or {}).get("type") in (None, "BN", "SyncBN")
        return has_fixed_norm and self.refinement is None and not self.align_corners

    def _refine(self, logits: Tensor, fused: Tensor, inputs: Sequence[Tensor]) -> Tensor:
        if not isinstance(inputs, GuidedFeatures) or inputs.guidance is None:
            raise ValueError(
                "refine=True needs the picture and its text edges: use a model of type='EAFormer' "
                "with neck=dict(type='TextEdgeExtractor')."
            )
        assert self.refinement is not None
        correction = self.refinement(fused, inputs.inputs, inputs.guidance.text_edges)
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
