"""Fetching the ImageNet weights that training starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from mmengine.runner import CheckpointLoader
from safetensors.torch import load_file

from eaformer.errors import InputError


@CheckpointLoader.register_scheme(prefixes=(r"https://.+\.safetensors$", r".+\.safetensors$"))
def load_from_safetensors(location: str, map_location: str | None = None) -> dict[str, dict]:
    """Let mmengine take a safetensors file or address wherever it takes a checkpoint."""
    path = Path(location).expanduser()
    if location.startswith("https://"):
        # Hugging Face calls every file model.safetensors, so the whole address names the cached copy.
        path = Path(torch.hub.get_dir(), "checkpoints", location.removeprefix("https://").replace("/", "--"))
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(location, str(path), progress=False)
    return {"state_dict": load_file(path), "meta": {}}


@contextmanager
def explain_failed_fetch(init_cfg: dict | None, option: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        source = (init_cfg or {}).get("checkpoint", "")
        raise InputError(
            f"Could not get the pretrained weights {source} ({error}). Download the file elsewhere and pass "
            f"`--cfg-options {option}.checkpoint=FILE`, or train from scratch with "
            f"`--cfg-options {option}=None`."
        ) from None
