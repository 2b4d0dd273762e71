"""Between torch models and weights files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from mmengine import Config, ConfigDict
from mmengine.runner import CheckpointLoader
from mmseg.registry import MODELS
from torch import Tensor

from eaformer.errors import InputError
from eaformer.files import PathLike, write_atomically
from eaformer.prediction.weights import BUNDLED_WEIGHTS, Weights, read_weights

from ..models import EAFormer
from ..models.pretrained import load_from_safetensors
from .description import check_description, describe, scoped

_STEP_COUNT = "num_batches_tracked"  # of a batch norm, which prediction does not use


def _empty_model(description: dict) -> EAFormer:
    """On the meta device, which takes no memory and draws no random numbers."""
    try:
        settings = ConfigDict(scoped(description))
        preprocessor = settings.get("data_preprocessor")
        settings.data_preprocessor = preprocessor and MODELS.build(
            preprocessor
        )  # its values are in the config
        with torch.device("meta"):
            return MODELS.build(settings)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError) as error:
        raise InputError(f"the model cannot be built: {error}") from error


def _fill(model: EAFormer, tensors: Mapping[str, np.ndarray]) -> None:
    expected = model.state_dict()
    given = {name: np.zeros((), np.int64) for name in expected if name.endswith(_STEP_COUNT)} | dict(tensors)
    for name in sorted(expected.keys() | given.keys()):
        if name not in expected or name not in given or expected[name].shape != given[name].shape:
            raise InputError(f"the weights do not fit the model, first at {name}")
    state = {
        name: torch.empty_like(like, device="cpu").copy_(torch.from_numpy(given[name]))
        for name, like in expected.items()
    }
    model.load_state_dict(state, assign=True)


def build_model(weights: Weights) -> EAFormer:
    """On the CPU. No Python code in the file is run, and only its own tensors take memory."""
    try:
        check_description(weights.description, len(weights.tensors))
        model = _empty_model(weights.description)
        _fill(model, weights.tensors)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{weights.source} cannot be loaded: {error}.") from error
    return model.eval()


def load_weights(path: PathLike) -> EAFormer:
    return build_model(read_weights(path))


@CheckpointLoader.register_scheme(prefixes="eaformer://small.safetensors")
def load_from_package(name: str, map_location: str | None = None) -> dict:
    """Let a config's ``load_from`` name the bundled weights."""
    return load_from_safetensors(str(BUNDLED_WEIGHTS))


def _stored(name: str, tensor: Tensor) -> np.ndarray:
    """Matrices, which are nearly all of the file, need less precision than statistics and biases."""
    if not tensor.isfinite().all():
        raise InputError(f"{name} holds numbers that are not finite")
    if tensor.is_floating_point():
        fits = tensor.ndim > 1 and tensor.abs().max() <= torch.finfo(torch.float16).max
        tensor = tensor.half() if fits else tensor.float()
    return tensor.detach().cpu().numpy().copy(order="C")


def weights_of(config: Mapping, state: Mapping[str, Tensor], source: str = "The model") -> Weights:
    """A model's config and state dict as weights without graphs. Only what would load again is returned."""
    named = {name.removeprefix("module."): tensor for name, tensor in state.items()}
    tensors = {name: _stored(name, t) for name, t in named.items() if not name.startswith("auxiliary_head.")}
    weights = Weights(describe(config), tensors, {}, {}, source)
    build_model(weights)
    return weights


def weights_of_checkpoint(config: PathLike, checkpoint: PathLike) -> Weights:
    """The config and the checkpoint are mmengine's, and so are trusted as code."""
    for path in (config, checkpoint):
        if not Path(path).is_file():
            raise InputError(f"There is no file {path}.")
    settings = Config.fromfile(config)
    try:
        saved = CheckpointLoader.load_checkpoint(str(checkpoint), map_location="cpu")
        state = saved.get("state_dict", saved)
    except Exception as error:  # a damaged pickle raises errors of nearly every kind
        raise InputError(f"{checkpoint} is not a readable checkpoint: {error}") from error
    model = {"data_preprocessor": settings.get("data_preprocessor"), **settings.get("model", {})}
    return weights_of(model, state, f"{checkpoint} with {config}")


def save_weights(weights: Weights, out: PathLike) -> None:
    write_atomically(out, safetensors.numpy.save(weights.tensors, weights.header), durable=True)
