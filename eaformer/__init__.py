"""Pixel-exact text masks from pictures. Nothing in this package needs torch or mmseg."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .images.pictures import read_pages
    from .prediction.predictor import Predictor
    from .prediction.result import Prediction

__all__ = ["InputError", "Prediction", "Predictor", "read_pages"]

# Loaded on first use, so that `eaformer --help` waits for neither NumPy nor OpenCV.
_MODULES = {
    "Prediction": ".prediction.result",
    "Predictor": ".prediction.predictor",
    "read_pages": ".images.pictures",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
