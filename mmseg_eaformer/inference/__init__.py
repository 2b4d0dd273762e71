"""Pictures in, masks out; weights files."""

from .predictor import Prediction, Predictor
from .tuning_hooks import BestWeightsHook, PredictorValLoop
from .words import Word

__all__ = ["BestWeightsHook", "Prediction", "Predictor", "PredictorValLoop", "Word"]
