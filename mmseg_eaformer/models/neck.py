"""The text edge extractor: Canny edges, kept only where the detector sees words."""

from collections.abc import Sequence
from typing import NamedTuple

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from .canny import Sizes
from .layers import resize


class Guidance(NamedTuple):
    edges: Tensor  # (B, 1, H, W), every edge
    text_edges: Tensor  # (B, 1, H, W)
    area_logits: Tensor | None  # (B, 2, h, w), at the detector's resolution
    detector_features: Sequence[Tensor]


class EdgeGuidedBackbone(BaseModule):
    """A backbone whose ``forward`` also takes the text edges and the detector's features."""


@MODELS.register_module()
class TextEdgeExtractor(BaseModule):
    """text edges = SoftArgmax(area logits) * edges.

    Args:
        edge_operator: Config of a module from pixels and sizes to edges. By default ``CannyEdges``.
        detector: Config of a module from inputs to area logits and features. By default ``TextAreaDetector``.
        filter_edges: ``False`` builds no detector and passes every edge on (the study "guidance only").
        beta: SoftArgmax's sharpness. A large one would stop the mask loss from reaching the detector.
        judge: Config of a ``TextJudge``, which ``Predictor`` asks about the whole picture.
    """

    def __init__(
        self,
        edge_operator: dict | None = None,
        detector: dict | None = None,
        filter_edges: bool = True,
        beta: float = 2.0,
        judge: dict | None = None,
    ) -> None:
        super().__init__()
        self.edge_operator = MODELS.build({"type": "mmseg.CannyEdges", **(edge_operator or {})})
        self.detector = (
            MODELS.build({"type": "mmseg.TextAreaDetector", **(detector or {})}) if filter_edges else None
        )
        self.beta = beta
        self.judge = None if judge is None else MODELS.build({"type": "mmseg.TextJudge", **judge})

    @property
    def learns_area(self) -> bool:
        return self.detector is not None and any(own.requires_grad for own in self.detector.parameters())

    def _detect(self, inputs: Tensor, area: Tensor | None) -> tuple[Tensor, Sequence[Tensor]]:
        assert self.detector is not None
        if area is not None and not list(self.detector.parameters()):  # so no features for later parts
            return area, ()
        own_area, features = self.detector(inputs)
        return own_area if area is None else area, features

    def forward(
        self,
        inputs: Tensor,
        pixels: Tensor | None = None,
        sizes: Sizes | None = None,
        area: Tensor | None = None,
        edges: Tensor | None = None,
    ) -> Guidance:
        """``inputs`` are the normalised pictures, and ``pixels`` the same from 0 to 255.

        ``area`` takes the place of the detector's logits, and ``edges`` of the edge operator's result.
        """
        if pixels is None and edges is None:
            raise ValueError("TextEdgeExtractor runs before the backbone: use a model of type='EAFormer'.")
        if edges is None:
            edges = self.edge_operator(pixels, sizes)
        if self.detector is None:
            return Guidance(edges, edges, None, ())
        area_logits, features = self._detect(inputs, area)
        margin = resize(area_logits[:, 1:] - area_logits[:, :1], edges.shape[2:])
        soft_argmax = (self.beta * margin).sigmoid()
        return Guidance(edges, soft_argmax * edges, area_logits, features)
