"""Refusing to score weights that do not fit the model. mmengine only warns, and scores random ones."""

from collections.abc import Iterator, Mapping

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from eaformer.errors import InputError


def _used_in_tests(state: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    shapes = {}
    for name, tensor in state.items():
        name = name.removeprefix("module.")
        if not name.startswith("auxiliary_head.") and not name.endswith("num_batches_tracked"):
            shapes[name] = tuple(getattr(tensor, "shape", ()))
    return shapes


def _mismatches(model: Mapping[str, tuple], file: Mapping[str, tuple]) -> Iterator[str]:
    for name, shape in model.items():
        if name not in file:
            yield f"the file lacks {name}"
        elif file[name] != shape:
            yield f"{name} has the shape {file[name]} in the file and {shape} in the model"
    yield from (f"the model lacks {name}" for name in file if name not in model)


@HOOKS.register_module()
class MatchingWeightsHook(Hook):
    """Stops a test whose checkpoint does not fit. Training may still start from one that fits in part."""

    def __init__(self) -> None:
        self._mismatches: list[str] = []

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        model = runner.model
        while hasattr(model, "module"):  # DDP and test-time augmentation each wrap it
            model = model.module
        states = model.state_dict(), checkpoint.get("state_dict", checkpoint)
        self._mismatches = list(_mismatches(*map(_used_in_tests, states)))

    def before_train(self, runner: Runner) -> None:
        self._mismatches = []

    def before_test(self, runner: Runner) -> None:
        if self._mismatches:
            raise InputError(
                f"The weights do not fit the config: {self._mismatches[0]} "
                f"(mismatch 1 of {len(self._mismatches)}). Test with the config that they were trained with, "
                "of which `mim train` keeps a copy in its work folder."
            )
