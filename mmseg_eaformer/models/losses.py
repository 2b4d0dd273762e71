"""The loss on the mask and on the text area."""

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class TextLoss(nn.Module):
    """Two-class cross-entropy, averaged over the pixels that count, plus ``dice_weight`` Dice losses.

    It is finite when no pixel counts, is taken in float32 at any precision, and never waits for a GPU.
    """

    def __init__(
        self, loss_weight: float = 1.0, dice_weight: float = 0.0, loss_name: str = "loss_mask"
    ) -> None:
        super().__init__()
        self.loss_weight, self.dice_weight, self.loss_name = loss_weight, dice_weight, loss_name

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """``logits`` is (B, 2, H, W), and ``labels`` (B, H, W) with 1 for text."""
        if logits.shape[1] != 2:
            raise ValueError(
                "TextLoss takes two channels. For other heads, set loss_decode to a loss of mmseg's."
            )
        background, foreground = logits.float().unbind(1)
        margin, text = foreground - background, (labels == 1).float()
        counted = (labels != ignore_index).float()
        entropy = F.binary_cross_entropy_with_logits(margin, text, reduction="none")
        loss = (entropy * (counted if weight is None else counted * weight)).sum() / counted.sum().clamp(
            min=1
        )
        if self.dice_weight:
            chance = margin.sigmoid() * counted
            # A picture at a time, so that thin print weighs as much as a poster. The smoothing of a
            # hundred pixels keeps pictures without text from dominating.
            overlap, total = (chance * text).sum((1, 2)), (chance + text).sum((1, 2))
            loss = loss + self.dice_weight * (1 - (2 * overlap + 100) / (total + 100)).mean()
        return self.loss_weight * loss
