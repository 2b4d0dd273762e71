"""Fine-tuning the bundled weights, and model-labelled strokes for pictures that have only polygons."""

from .hooks import BestWeightsHook, PredictorValLoop

__all__ = ["BestWeightsHook", "PredictorValLoop"]
