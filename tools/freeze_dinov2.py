"""Make the bundled copy of DINOv2-small from its makers' weights, with 7 bits a matrix entry.

python tools/freeze_dinov2.py -o eaformer/prediction/dinov2_small.safetensors
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from eaformer.files import write_atomically
from eaformer.prediction.weights import FROZEN_PREFIX
from mmseg_eaformer.deploy.quantising import LARGEST_WEIGHT
from mmseg_eaformer.models.pretrained import load_from_safetensors

SOURCE = "https://huggingface.co/facebook/dinov2-small/resolve/main/model.safetensors"

_HEAD_WIDTH = 64

Named = Iterator[tuple[str, Tensor]]


def _linear(name: str, weight: Tensor, bias: Tensor, gain: Tensor | float = 1) -> Named:
    scale = weight.abs().amax(dim=1) / LARGEST_WEIGHT
    yield f"{name}.weight", (weight.T / scale).round().to(torch.int8)
    yield f"{name}.scale", scale * gain
    yield f"{name}.bias", bias * gain


def _block(source: dict[str, Tensor], index: int) -> Named:
    def pair(layer: str) -> tuple[Tensor, Tensor]:
        return source[f"encoder.layer.{index}.{layer}.weight"], source[f"encoder.layer.{index}.{layer}.bias"]

    name = f"blocks.{index}"
    for norm in ("norm1", "norm2"):
        yield from zip((f"{name}.{norm}.weight", f"{name}.{norm}.bias"), pair(norm), strict=True)
    query, key, value = (pair(f"attention.attention.{part}") for part in ("query", "key", "value"))
    weight, bias = (
        torch.cat([q * _HEAD_WIDTH**-0.5, k, v]) for q, k, v in zip(query, key, value, strict=True)
    )
    first_gain, second_gain = (source[f"encoder.layer.{index}.layer_scale{n}.lambda1"] for n in (1, 2))
    yield from _linear(f"{name}.qkv", weight, bias)
    yield from _linear(f"{name}.projection", *pair("attention.output.dense"), first_gain)
    yield from _linear(f"{name}.widen", *pair("mlp.fc1"))
    yield from _linear(f"{name}.narrow", *pair("mlp.fc2"), second_gain)


def frozen_tensors(source: dict[str, Tensor]) -> Named:
    positions, patches = source["embeddings.position_embeddings"], "embeddings.patch_embeddings.projection"
    yield "embedding.class_token", source["embeddings.cls_token"] + positions[:, :1]
    yield "embedding.positions", positions[:, 1:].transpose(1, 2).unflatten(2, (37, 37)).half()
    yield from _linear("embedding.patches", source[f"{patches}.weight"].flatten(1), source[f"{patches}.bias"])
    for index in range(12):
        yield from _block(source, index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", default=SOURCE, help="a file or address (default: the makers')")
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    source = load_from_safetensors(args.source)["state_dict"]
    tensors = {FROZEN_PREFIX + name: tensor.contiguous() for name, tensor in frozen_tensors(source)}
    credit = {"source": SOURCE, "copyright": "Meta Platforms, Inc. and affiliates", "license": "Apache-2.0"}
    write_atomically(args.out, safetensors.torch.save(tensors, credit), durable=True)


if __name__ == "__main__":
    main()
