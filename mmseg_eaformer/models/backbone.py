"""SegFormer's MiT encoder, guided by text edges."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from .attention import SymmetricCrossAttention
from .blocks import MiTBlock
from .layers import ChannelNorm, PatchEmbedding, channels_last
from .neck import EdgeGuidedBackbone
from .pretrained import explain_failed_fetch

# Channels a head, and blocks a stage.
ARCHS = {
    "b0": (32, (2, 2, 2, 2)),
    "b1": (64, (2, 2, 2, 2)),
    "b2": (64, (3, 4, 6, 3)),
    "b3": (64, (3, 4, 18, 3)),
    "b4": (64, (3, 8, 27, 3)),
    "b5": (64, (3, 6, 40, 3)),
}
STRIDES = (4, 8, 16, 32)


@MODELS.register_module()
class EdgeGuidedMiT(EdgeGuidedBackbone):
    """Four feature maps at strides 4 to 32. Loads checkpoints of mmseg's ``MixVisionTransformer``.

    Args:
        arch: ``'b0'`` to ``'b5'``. ``embed_dims`` and ``num_layers`` override its shape.
        fusion_stage: The stage, 1 to 4, that the cross-attention follows. ``None`` leaves it out.
        fusion_queries: ``'both'``, or ``'edges'`` or ``'features'`` for attention one way.
        edge_channel: Take the text edges as a fourth input channel (the study "filtering only").
        lateral_channels: Widths of the detector's feature maps to add to the first stages' embeddings.
        window: Attend within squares of this many pixels, a multiple of 32, not over the whole picture.
        with_cp: Recompute each block in the backward pass, to save memory.
    """

    def __init__(
        self,
        arch: str = "b5",
        fusion_stage: int | None = 1,
        fusion_queries: str = "both",
        edge_channel: bool = False,
        lateral_channels: Sequence[int] = (),
        window: int | None = None,
        embed_dims: int | None = None,
        num_layers: Sequence[int] | None = None,
        num_heads: Sequence[int] = (1, 2, 5, 8),
        sr_ratios: Sequence[int] = (8, 4, 2, 1),
        mlp_ratio: int = 4,
        drop_path_rate: float = 0.0,
        with_cp: bool = False,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if arch not in ARCHS:
            raise ValueError(f"arch must be one of {', '.join(ARCHS)}, not {arch!r}")
        if fusion_stage not in (None, 1, 2, 3, 4):
            raise ValueError(f"fusion_stage must be 1, 2, 3, 4 or None, not {fusion_stage!r}")
        if window is not None and (window <= 0 or window % STRIDES[-1]):
            raise ValueError(f"window must be a positive multiple of {STRIDES[-1]} pixels, not {window}")
        depths = num_layers or ARCHS[arch][1]
        widths = [(embed_dims or ARCHS[arch][0]) * heads for heads in num_heads]
        drop_paths = iter(torch.linspace(0, drop_path_rate, sum(depths), device="cpu").tolist())
        self.fusion_stage, self.with_cp = fusion_stage, with_cp

        self.layers = nn.ModuleList()
        for stage, (width, heads, reduction) in enumerate(zip(widths, num_heads, sr_ratios, strict=True)):
            side = window and window // STRIDES[stage]
            embedding = PatchEmbedding(widths[stage - 1], width, 2) if stage else PatchEmbedding(3, width, 4)
            blocks = nn.ModuleList(
                MiTBlock(width, heads, reduction, mlp_ratio, next(drop_paths), side)
                for _ in range(depths[stage])
            )
            self.layers.append(nn.ModuleList([embedding, blocks, ChannelNorm(width)]))
            if stage + 1 == fusion_stage:
                self.fusion = SymmetricCrossAttention(
                    width, heads, reduction, STRIDES[stage], fusion_queries, side
                )
        # The fourth channel's share of the first convolution, kept apart so that ImageNet weights fit.
        self.edge_channel = nn.Conv2d(1, widths[0], 7, 4, padding=3, bias=False) if edge_channel else None
        self.laterals = nn.ModuleList(
            nn.Conv2d(channels, widths[stage], 1) for stage, channels in enumerate(lateral_channels)
        )

    def init_weights(self) -> None:
        if self.is_init:
            return
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.trunc_normal_(module.weight, std=0.02)
            elif isinstance(module, nn.Conv2d):
                fan_out = module.weight[:, 0].numel() // module.groups
                nn.init.normal_(module.weight, std=(2 / fan_out) ** 0.5)
            else:
                continue
            if module.bias is not None:
                nn.init.zeros_(module.bias)
        if self.fusion_stage is not None:
            self.fusion.start_as_identity()
        if self.edge_channel is not None:
            nn.init.zeros_(self.edge_channel.weight)
        for parameter in self.laterals.parameters():
            nn.init.zeros_(parameter)
        with explain_failed_fetch(self.init_cfg, "model.backbone.init_cfg"):
            super().init_weights()

    def _run(self, module: nn.Module, *inputs: Tensor) -> Tensor:
        if self.with_cp and torch.is_grad_enabled():
            return checkpoint(module, *inputs, use_reentrant=False)
        return module(*inputs)

    def forward(
        self, x: Tensor, text_edges: Tensor | None = None, detector_features: Sequence[Tensor] = ()
    ) -> list[Tensor]:
        """``x`` is (B, 3, H, W), normalised; ``text_edges`` is (B, 1, H, W), from 0 to 1."""
        lacks_edges = text_edges is None and (self.fusion_stage is not None or self.edge_channel is not None)
        if lacks_edges or len(detector_features) < len(self.laterals):
            raise ValueError(
                "EdgeGuidedMiT got no text edges or detector features. Use it in a model of type='EAFormer' "
                "with neck=dict(type='TextEdgeExtractor'), or set fusion_stage=None for a plain MiT."
            )
        x = channels_last(x)
        levels = []
        for stage, (embedding, blocks, norm) in enumerate(cast(Iterable[Any], self.layers)):
            addend = self.laterals[stage](detector_features[stage]) if stage < len(self.laterals) else None
            if stage == 0 and self.edge_channel is not None:
                addend = self.edge_channel(text_edges) + (0 if addend is None else addend)
            x = embedding(x, addend)
            for block in blocks:
                x = self._run(block, x)
            x = norm(x)
            if stage + 1 == self.fusion_stage:
                assert text_edges is not None
                x = self._run(self.fusion, x, text_edges)
            levels.append(x)
        return levels
