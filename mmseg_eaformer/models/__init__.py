"""The network: tensors in, tensors out."""

from .backbone import EdgeGuidedMiT
from .canny import CannyEdges
from .detector import TextAreaDetector
from .head import EAFormerHead
from .losses import TextLoss
from .neck import TextEdgeExtractor
from .segmentor import EAFormer

__all__ = [
    "CannyEdges",
    "EAFormer",
    "EAFormerHead",
    "EdgeGuidedMiT",
    "TextAreaDetector",
    "TextEdgeExtractor",
    "TextLoss",
]
