"""The model's description inside a weights file: a config cut down to what cannot run code.

mmengine imports and calls any ``type`` or ``_scope_`` that it is given, so both are checked here.
"""

from collections.abc import Mapping
from typing import Any

from eaformer.errors import InputError

from .. import models

_OWN_TYPES = set(models.__all__) - {"TextLoss"}  # losses are for training only
_THEIR_PARTS = {"BN", "GN", "ReLU", "ResNet", "SegDataPreProcessor"}
_TRAINING_ONLY = {
    "_scope_",
    "auxiliary_head",
    "batch_augments",
    "init_cfg",
    "loss_area",
    "loss_decode",
    "loss_edges",
    "onnx_file",  # only the user chooses which graph runs
    "pretrained",
    "sampler",
    "train_cfg",
}
_LARGEST_NUMBER = 8192  # no real width, depth or size is larger, and a huge one would exhaust memory


def describe(config: Any) -> Any:
    """A model's config as plain JSON values, without what only training needs."""
    if isinstance(config, Mapping):
        kept = {key: describe(value) for key, value in config.items() if key not in _TRAINING_ONLY}
        if isinstance(kept.get("type"), str):
            kept["type"] = kept["type"].removeprefix("mmseg.").replace("SyncBN", "BN")
        return kept
    return [describe(value) for value in config] if isinstance(config, list | tuple) else config


def check_description(description: Any) -> None:
    if not isinstance(description, dict) or description.get("type") != "EAFormer":
        raise InputError("the model is not of type 'EAFormer'")
    _check_values(description)


def _check_values(value: Any) -> None:
    if isinstance(value, dict):
        if forbidden := _TRAINING_ONLY & value.keys():
            raise InputError(f"the description may not set {min(forbidden)!r}")
        if "type" in value and str(value["type"]) not in _OWN_TYPES | _THEIR_PARTS:
            raise InputError(
                f"the component {value['type']!r} is not one of this package's. "
                "Run such a model from its config and checkpoint, with mmseg's init_model"
            )
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_values(item)
    elif isinstance(value, int | float) and abs(value) > _LARGEST_NUMBER:
        raise InputError(f"the description holds the number {value}, and the limit is {_LARGEST_NUMBER}")
