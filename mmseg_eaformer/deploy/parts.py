"""A model's two passes as plain modules, from pixels to log-odds. Both backends compute exactly these."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from eaformer.prediction.network import HINT_STRIDE

from ..models import CannyEdges, EAFormer, SubpixelHead
from ..models.dbnet import area_logits
from ..models.features import GuidedFeatures
from ..models.layers import resize


def log_odds(logits: Tensor) -> Tensor:
    """(B, 1 or 2, H, W) -> (B, 1, H, W) for text."""
    return (logits[:, 1:2] - logits[:, :1] if int(logits.shape[1]) > 1 else logits).float()


class _Part(nn.Module):
    pixel_mean: Tensor
    pixel_variance: Tensor

    def __init__(self, model: EAFormer) -> None:
        super().__init__()
        self.model = model
        device = next(model.parameters()).device
        mean, std = (
            getattr(model.data_preprocessor, name, torch.full((3, 1, 1), plain, device=device))
            for name, plain in (("mean", 0.0), ("std", 1.0))
        )
        self.register_buffer("pixel_mean", mean.flatten())
        self.register_buffer("pixel_variance", std.flatten() ** 2)

    def normalised(self, rgb: Tensor) -> Tensor:
        planes = rgb.permute(0, 3, 1, 2).contiguous()
        ordered = planes if self.model.takes_rgb else planes.flip(1)
        # As one operation, which ONNX Runtime runs ten times as fast as a product and a sum.
        return F.batch_norm(ordered.float(), self.pixel_mean, self.pixel_variance)


class StrokePart(_Part):
    """``Backend.strokes``, on batches of one."""

    def features(self, rgb: Tensor, edges: Tensor) -> GuidedFeatures:
        edges, area = edges.float(), None
        if self.model.with_neck:
            neck = self.model.neck
            if not isinstance(neck.edge_operator, CannyEdges):
                edges = edges * neck.edge_operator(rgb.permute(0, 3, 1, 2).flip(1), None)
            if hasattr(neck.detector, "description"):  # the caller has run it, and filtered the edges
                area = area_logits(torch.ones_like(edges))
        return self.model.extract_feat(self.normalised(rgb), area=area, edges=edges)

    def forward(self, rgb: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        features, head = self.features(rgb, edges), self.model.decode_head
        strokes, *hints = (
            head.log_odds(features) if isinstance(head, SubpixelHead) else [log_odds(head(features))]
        )
        area = features.guidance.area_logits if features.guidance else None
        height, width = rgb.shape[1:3]
        area = resize(
            strokes if area is None else log_odds(area), (height // HINT_STRIDE, width // HINT_STRIDE)
        )
        return resize(strokes, (height, width)), torch.cat([area, *hints], dim=1).permute(0, 2, 3, 1)


class JudgePart(_Part):
    """``Backend.judge``, on batches of one."""

    def forward(self, rgb: Tensor) -> Tensor:
        return self.model.neck.judge(self.normalised(rgb)).float()
