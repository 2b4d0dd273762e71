"""The model's description inside a weights file: a config cut down to what cannot run code.

mmengine imports and calls any ``type`` or ``_scope_`` that it is given, so both are checked here.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from eaformer.errors import InputError

from .. import models

_OWN_TYPES = set(models.__all__) - {"TextLoss", "TrueAreaEAFormer"}  # these need labels
_MMSEG_TYPES = _OWN_TYPES | {"ResNet", "SegDataPreProcessor"}
_LAYER_TYPES = {"BN", "GN", "ReLU"}
_TRAINING_ONLY = {
    "_scope_",
    "auxiliary_head",
    "batch_augments",
    "init_cfg",
    "loss_area",
    "loss_decode",
    "loss_edges",
    "loss_hints",
    "onnx_file",  # only the user chooses which graph runs
    "pretrained",
    "sampler",
    "train_cfg",
}
_NOT_IN_GRAPHS = {"frozen", "frozen_stages", "norm_eval", "size", "test_cfg"}
_LARGEST_NUMBER = 8192  # no real width or size is larger
_DEPTHS = {"context_blocks", "num_layers"}
_PER_LAYER_LISTS = {"channels", "in_channels", "lateral_channels", "num_heads"}


def describe(config: Any, without: set[str] = _TRAINING_ONLY) -> Any:
    """A model's config as plain JSON values, without what only training needs."""
    if isinstance(config, Mapping):
        kept = {key: describe(value, without) for key, value in config.items() if key not in without}
        if isinstance(kept.get("type"), str):
            kept["type"] = kept["type"].removeprefix("mmseg.").replace("SyncBN", "BN")
        return kept
    return [describe(value, without) for value in config] if isinstance(config, list | tuple) else config


def same_graphs(first: dict, second: dict) -> bool:
    return describe(first, _NOT_IN_GRAPHS) == describe(second, _NOT_IN_GRAPHS)


def scoped(description: Any) -> Any:
    """With mmseg named in each type, so that it builds whatever the program's default scope is."""
    if not isinstance(description, dict):
        return description
    prefix = {"type": f"mmseg.{description['type']}"} if description.get("type") in _MMSEG_TYPES else {}
    return {key: scoped(value) for key, value in description.items()} | prefix


def _entries(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every value at any depth, with the key that it stands under."""
    yield key, value
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _entries(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, key)


def check_description(description: dict, tensor_count: int) -> None:
    """Refuse what could run code, or take much memory before its tensors are compared."""
    if description.get("type") != "EAFormer":
        raise InputError("the model is not of type 'EAFormer'")
    layers = 0.0
    for key, value in _entries(description):
        if key in _TRAINING_ONLY:
            raise InputError(f"the description may not set {key!r}")
        if key == "type" and str(value) not in _MMSEG_TYPES | _LAYER_TYPES:
            raise InputError(
                f"the component {value!r} is not one of this package's. "
                "Run such a model from its config and checkpoint, with mmseg's init_model"
            )
        if isinstance(value, int | float):
            if abs(value) > _LARGEST_NUMBER:
                raise InputError(
                    f"the description holds the number {value}, and the limit is {_LARGEST_NUMBER}"
                )
            layers += abs(value) if key in _DEPTHS else key in _PER_LAYER_LISTS
    if layers > tensor_count:
        raise InputError("the weights do not fit the model, which has more layers than the file has tensors")
