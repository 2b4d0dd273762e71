"""The network: tensors in, tensors out."""

from .backbone import EdgeGuidedMiT
from .canny import CannyEdges
from .dbnet import OnnxDBNet
from .detector import TextAreaDetector
from .head import EAFormerHead
from .learned_edges import LearnedEdges
from .losses import TextLoss
from .neck import TextEdgeExtractor
from .segmentor import EAFormer

__all__ = [
    "CannyEdges",
    "EAFormer",
    "EAFormerHead",
    "EdgeGuidedMiT",
    "LearnedEdges",
    "OnnxDBNet",
    "TextAreaDetector",
    "TextEdgeExtractor",
    "TextLoss",
]
