"""The bundled model's backbone, which finds the exact pixels of the words that the detector has seen."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from .layers import channels_last
from .neck import EdgeGuidedBackbone
from .refinement import NOISE_VARIANCE

_NEIGHBOURHOOD = 8  # pixels a cell; contrast is measured over three by three cells


def normalise_contrast(x: Tensor) -> Tensor:
    """Each pixel's distance from its surroundings, in local standard deviations."""

    def surroundings(cells: Tensor) -> Tensor:
        return F.avg_pool2d(cells, 3, 1, 1, count_include_pad=False)

    def enlarged(cells: Tensor) -> Tensor:
        return F.interpolate(cells, scale_factor=float(_NEIGHBOURHOOD), mode="bilinear")

    detail = x - enlarged(surroundings(F.avg_pool2d(x, _NEIGHBOURHOOD)))
    variance = surroundings(F.avg_pool2d(detail * detail, _NEIGHBOURHOOD).mean(1, keepdim=True))
    return detail * enlarged((variance + NOISE_VARIANCE).rsqrt())


@MODELS.register_module()
class GatedStrokeEncoder(EdgeGuidedBackbone):
    """One feature map at stride 2, from the picture, its text edges and the detector's stride-4 features.

    The detector knows what colour a word has, and the picture knows which pixels have it. So signed gates
    from the detector multiply filters of the contrast-normalised picture and the text edges.
    """

    def __init__(self, in_channels: int = 64, channels: int = 32) -> None:
        super().__init__()
        self.context = nn.Conv2d(in_channels, channels, 3, padding=1)
        self.detail = nn.Conv2d(3 + 1, channels, 6, stride=2, padding=2)
        self.gates = nn.Conv2d(channels, channels, 3, padding=1)
        self.mix = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, x: Tensor, text_edges: Tensor, detector_features: Sequence[Tensor]) -> list[Tensor]:
        context = F.interpolate(self.context(detector_features[0]), scale_factor=2.0)
        # The detector already learns from the mask through its features, and this gradient is costly.
        planes = torch.cat([normalise_contrast(x), text_edges.detach()], dim=1)
        detail = self.detail(channels_last(planes.to(context.dtype)))
        hidden = F.relu(context + detail)
        return [F.relu(self.mix(hidden + self.gates(hidden) * detail))]
