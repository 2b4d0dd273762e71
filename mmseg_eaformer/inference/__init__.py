"""Pictures in, masks out; weights files."""

from .predictor import Prediction, Predictor

__all__ = ["Prediction", "Predictor"]
