"""Parts for mmengine's runner."""

from .checkpoints import SafeCheckpointHook
from .float32 import Float32TestLoop, Float32ValLoop
from .loop import SeekingTrainLoop
from .matching_weights import MatchingWeightsHook
from .optimizer import GroupedOptimWrapperConstructor
from .sampler import MixingSampler
from .schedule import WarmupThenDecay
from .soap import Soap
from .visualizer import TextVisualizer

__all__ = [
    "Float32TestLoop",
    "Float32ValLoop",
    "GroupedOptimWrapperConstructor",
    "MatchingWeightsHook",
    "MixingSampler",
    "SafeCheckpointHook",
    "SeekingTrainLoop",
    "Soap",
    "TextVisualizer",
    "WarmupThenDecay",
]
