"""The network: tensors in, tensors out."""

from .ablations import NoEdges, TrueAreaEAFormer
from .backbone import EdgeGuidedMiT
from .canny import CannyEdges
from .dbnet import OnnxDBNet
from .detector import TextAreaDetector
from .head import EAFormerHead
from .judge import TextJudge
from .learned_edges import LearnedEdges
from .losses import TextLoss
from .neck import TextEdgeExtractor
from .pyramid import PyramidEncoder
from .segmentor import EAFormer
from .stroke_encoder import GatedStrokeEncoder
from .subpixel_head import SubpixelHead

__all__ = [
    "CannyEdges",
    "EAFormer",
    "EAFormerHead",
    "EdgeGuidedMiT",
    "GatedStrokeEncoder",
    "LearnedEdges",
    "NoEdges",
    "OnnxDBNet",
    "PyramidEncoder",
    "SubpixelHead",
    "TextAreaDetector",
    "TextEdgeExtractor",
    "TextJudge",
    "TextLoss",
    "TrueAreaEAFormer",
]
