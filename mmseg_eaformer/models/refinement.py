"""The optional last step of the decoder, which draws strokes that are too thin for stride 4.

It works at stride 2 with each 2x2 block of pixels as channels, which loses nothing and keeps it cheap.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import channels_last, resize

NOISE_VARIANCE = 0.01  # about six grey levels, in normalised units: flat areas are not amplified past it


def _blocks_as_channels(x: Tensor) -> Tensor:
    """Like ``pixel_unshuffle``. Stacking strided views is several times faster."""
    return torch.cat([x[:, :, down::2, right::2] for down in (0, 1) for right in (0, 1)], dim=1).contiguous()


def local_contrast(x: Tensor) -> Tensor:
    """Each value's distance from its surroundings, in local standard deviations."""

    def surroundings(values: Tensor) -> Tensor:
        return F.avg_pool2d(values, 3, 1, 1, count_include_pad=False)

    detail = x - resize(surroundings(F.avg_pool2d(x, 4, ceil_mode=True)), x.shape[2:])
    variance = surroundings(F.avg_pool2d(detail * detail, 4, ceil_mode=True).mean(1, keepdim=True))
    return detail * resize((variance + NOISE_VARIANCE).rsqrt(), x.shape[2:])


class GatedRefinement(nn.Module):
    """A correction to the logits, at full resolution.

    The decoder knows what colour a word has; the picture knows which pixels have it. So signed gates
    from the decoder multiply filters of the contrast-normalised picture and the text edges.
    """

    def __init__(self, in_channels: int, channels: int, classes: int) -> None:
        super().__init__()
        self.context = nn.ConvTranspose2d(in_channels, channels, 4, stride=2, padding=1)
        self.detail = nn.Conv2d(4 * (3 + 1), channels, 3, padding=1)
        self.gates = nn.Conv2d(channels, channels, 3, padding=1)
        self.correction = nn.Conv2d(channels, 4 * classes, 1)

    def forward(self, features: Tensor, inputs: Tensor, text_edges: Tensor) -> Tensor:
        context = self.context(features)
        # So few channels are quicker as float32 planes than in the convolutions' own form.
        planes = torch.cat(
            [local_contrast(_blocks_as_channels(inputs)), _blocks_as_channels(text_edges)], dim=1
        )
        detail = self.detail(channels_last(planes.to(context.dtype)))
        hidden = context.add_(detail).relu_()
        gated = torch.addcmul(hidden, self.gates(hidden), detail)
        return F.pixel_shuffle(self.correction(gated).contiguous(), 2)
