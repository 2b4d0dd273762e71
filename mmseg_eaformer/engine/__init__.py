"""Parts for mmengine's runner."""

from .checkpoints import SafeCheckpointHook
from .loop import SeekingTrainLoop
from .optimizer import GroupedOptimWrapperConstructor
from .sampler import MixingSampler
from .schedule import WarmupThenDecay
from .soap import Soap
from .visualizer import TextVisualizer

__all__ = [
    "GroupedOptimWrapperConstructor",
    "MixingSampler",
    "SafeCheckpointHook",
    "SeekingTrainLoop",
    "Soap",
    "TextVisualizer",
    "WarmupThenDecay",
]
