"""Weights files: safetensors, with a format version and the model's description in the header."""

import json
from pathlib import Path

import safetensors.torch
import torch
from mmengine import Config, ConfigDict, DefaultScope
from mmengine.runner import CheckpointLoader
from mmseg.registry import MODELS
from safetensors import SafetensorError, safe_open
from torch import Tensor

from eaformer.errors import InputError
from eaformer.files import PathLike, write_atomically

from ..models import EAFormer
from .description import check_description, describe

BUNDLED_WEIGHTS = Path(__file__).parents[2] / "eaformer/prediction/eaformer_small.safetensors"
FORMAT_VERSION = "1"


def _build(description: dict, tensors: dict[str, Tensor]) -> EAFormer:
    check_description(description)
    try:
        with DefaultScope.overwrite_default_scope("mmseg"), torch.random.fork_rng(devices=[]):
            model = MODELS.build(ConfigDict(description))
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError) as error:
        raise InputError(f"the model cannot be built: {error}") from error
    expected = model.state_dict()
    for name in sorted(expected.keys() | tensors.keys()):
        if name not in expected or name not in tensors or expected[name].shape != tensors[name].shape:
            raise InputError(f"the weights do not fit the model, first at {name}")
        if not tensors[name].isfinite().all():
            raise InputError(f"{name} holds numbers that are not finite")
    model.load_state_dict(tensors)
    return model.eval()


def read_header(path: PathLike) -> dict[str, str]:
    if not Path(path).is_file():
        raise InputError(f"There is no weights file {path}.")
    advice = "Make one from a checkpoint with `eaformer export`."
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
    except SafetensorError as error:
        raise InputError(f"{path} is not a whole safetensors file ({error}). {advice}") from error
    if "format_version" not in header or "model" not in header:
        raise InputError(f"{path} does not describe its model. {advice}")
    if header["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {header['format_version']}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade mmseg_eaformer."
        )
    return header


def load_weights(path: PathLike) -> EAFormer:
    """The model in a weights file, on the CPU. Nothing in the file is run."""
    header = read_header(path)
    try:
        return _build(json.loads(header["model"]), safetensors.torch.load_file(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be loaded: {error}.") from error


@CheckpointLoader.register_scheme(prefixes="eaformer://small.safetensors")
def load_from_package(name: str, map_location: str | None = None) -> dict:
    """Let a config's ``load_from`` name the bundled weights."""
    return CheckpointLoader.load_checkpoint(str(BUNDLED_WEIGHTS))


def _halved(tensor: Tensor) -> Tensor:
    """Matrices, which are nearly all of the file, need less precision than statistics and biases."""
    fits = tensor.ndim > 1 and tensor.abs().max() <= torch.finfo(torch.float16).max
    return (tensor.half() if fits else tensor).contiguous()


def save_weights(description: dict, state: dict[str, Tensor], out: PathLike, notes: dict[str, str]) -> None:
    """Only what would load again is written."""
    names = {name.removeprefix("module."): name for name in state}
    tensors = {
        new: _halved(state[old].cpu()) for new, old in names.items() if not new.startswith("auxiliary_head.")
    }
    _build(description, tensors)
    header = {"format_version": FORMAT_VERSION, "model": json.dumps(description), **notes}
    write_atomically(out, safetensors.torch.save(tensors, header))


def export_weights(config: PathLike, checkpoint: PathLike, out: PathLike) -> None:
    """Write a weights file. The config and the checkpoint are mmengine's, and so are trusted as code."""
    for path in (config, checkpoint):
        if not Path(path).is_file():
            raise InputError(f"There is no file {path}.")
    settings = Config.fromfile(config)
    description = describe(
        {"data_preprocessor": settings.get("data_preprocessor"), **settings.get("model", {})}
    )
    try:
        saved = CheckpointLoader.load_checkpoint(str(checkpoint), map_location="cpu")
        state = saved.get("state_dict", saved)
    except Exception as error:  # a damaged pickle raises errors of nearly every kind
        raise InputError(f"{checkpoint} is not a readable checkpoint: {error}") from error
    try:
        save_weights(description, state, out, {})
    except ValueError as error:
        raise InputError(f"{checkpoint} cannot be exported with {config}: {error}.") from error
