"""What the segmentor hands to a decode head."""

from collections.abc import Iterable

from torch import Tensor

from .neck import Guidance


class GuidedFeatures(list[Tensor]):
    """To a stock head, the usual list of feature maps. ``EAFormerHead`` also reads what led to them."""

    def __init__(self, levels: Iterable[Tensor], inputs: Tensor, guidance: Guidance | None) -> None:
        super().__init__(levels)
        self.inputs = inputs
        self.guidance = guidance
