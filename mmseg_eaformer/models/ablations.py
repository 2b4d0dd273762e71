"""Parts that exist to take the paper's model apart: no edges at all, and a detector that cannot err."""

from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor, nn

from eaformer.errors import InputError
from eaformer.labels.masks import BACKGROUND

from .canny import Sizes, without_padding
from .segmentor import EAFormer


@MODELS.register_module()
class NoEdges(nn.Module):
    """An edge operator that passes every pixel, so that the text edges are the area map itself."""

    def forward(self, pixels: Tensor, sizes: Sizes | None = None) -> Tensor:
        return without_padding(pixels[:, :1].float(), sizes)[1]


@MODELS.register_module()
class TrueAreaEAFormer(EAFormer):
    """Filters Canny's edges by the labelled text area, in tests too. Its scores are a ceiling."""

    def _exact_edges(
        self, inputs: Tensor, sizes: Sizes, samples: SampleList, stale: bool = False
    ) -> Tensor | None:
        edges = super()._exact_edges(inputs, sizes, samples, stale)
        area = self.area_targets(samples, stale)[:, None] if "gt_sem_seg" in samples[0] else None
        if edges is None or area is None or area.shape != edges.shape:
            raise InputError("TrueAreaEAFormer needs Canny's edges, and labels of the pictures' own size.")
        return edges * (area != BACKGROUND)
