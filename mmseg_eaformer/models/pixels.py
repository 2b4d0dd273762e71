"""Parts that were pretrained with a normalisation of their own."""

from collections.abc import Callable

from torch import Tensor, nn


class ReadsPixels(nn.Module):
    """``EAFormer`` gives each such part the way from its normalised inputs back to BGR from 0 to 255."""

    original_pixels: Callable[[Tensor], Tensor]
