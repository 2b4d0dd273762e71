"""EAFormer for MMSegmentation. Importing the package registers its components."""

import contextlib
import gc
import warnings
from importlib.util import find_spec

if find_spec("mmseg") is None:
    raise ModuleNotFoundError(
        "mmseg_eaformer needs MMSegmentation, and none is installed. In the project's folder, run "
        '`pip install ".[onedl]"`, or install the package into an environment that has mmseg 1.2 or later.',
        name="mmseg",
    )

# torch and mmseg make many objects and no garbage, and looking for some slows the start.
_was_collecting = gc.isenabled()
gc.disable()
try:
    # The forks print notes about optional parts that we never use, which would spoil `--json` output.
    with contextlib.redirect_stdout(None), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention")
        import mmseg.datasets
        import mmseg.models  # noqa: F401

    from eaformer.errors import InputError
    from eaformer.images.pictures import read_pages
    from eaformer.prediction.predictor import Predictor
    from eaformer.prediction.result import Prediction

    from . import datasets, engine, metric, models, tuning
    from .config_files import config_path
finally:
    if _was_collecting:
        gc.enable()

__all__ = [
    "InputError",
    "Prediction",
    "Predictor",
    "config_path",
    "datasets",
    "engine",
    "metric",
    "models",
    "read_pages",
    "tuning",
]
