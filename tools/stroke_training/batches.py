"""Batches as a few large tensors. Handling mmseg's samples one by one would keep a GPU waiting."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from eaformer.labels.masks import IGNORE
from mmseg_eaformer.models import EAFormer
from mmseg_eaformer.models.layers import channels_last, resize
from mmseg_eaformer.models.precision import precision_context
from mmseg_eaformer.models.subpixel_head import hint_labels


class Batch(NamedTuple):
    """All in uint8."""

    pixels: Tensor  # (B, 3, H, W), BGR
    edges: Tensor  # (B, 1, H, W)
    mask: Tensor  # (B, H, W)
    area: Tensor  # (B, H, W)
    hints: Tensor  # (B, 2, H / 2, W / 2)


def stack(packed: Sequence[dict], size: Sequence[int], mean: Sequence[float]) -> Batch:
    """What ``PackTextHints`` made, padded to ``size`` with the RGB colour ``mean``."""
    count, colour = len(packed), torch.tensor(mean[::-1]).round().byte()
    pixels = colour.view(3, 1, 1).repeat(count, 1, *size)
    edges = pixels.new_zeros((count, 1, *size))
    mask, area = (pixels.new_full((count, *size), IGNORE) for _ in range(2))
    for index, one in enumerate(packed):
        sample, (height, width) = one["data_samples"], one["inputs"].shape[1:]
        place = index, ..., slice(height), slice(width)
        pixels[place], edges[place] = one["inputs"], sample.canny_edges.data
        mask[place], area[place] = sample.gt_sem_seg.data[0], sample.gt_area.data[0]
    hints = torch.stack([hint_labels(one["data_samples"], size) for one in packed])
    return Batch(pixels, edges, mask, area, hints)


def echoed(fresh: Iterable[Batch], uses: int, apart: int, device: torch.device) -> Iterator[Batch]:
    """Join each batch with earlier ones, so that every crop serves ``uses`` times, ``apart`` steps apart."""
    recent: deque[Batch] = deque(maxlen=(uses - 1) * apart + 1)
    for seen, batch in enumerate(fresh, 1):
        recent.appendleft(Batch(*(part.to(device, non_blocking=True) for part in batch)))
        chosen = (recent[use * min(seen, uses * apart) // uses] for use in range(uses))
        yield Batch(*map(torch.cat, zip(*chosen, strict=True)))


def losses_on(model: EAFormer, batch: Batch) -> dict[str, Tensor]:
    """The losses of ``model.loss``, for a model with a ``SubpixelHead``."""
    preprocessor = model.data_preprocessor
    inputs = channels_last((batch.pixels.flip(1) - preprocessor.mean) / preprocessor.std)
    with precision_context(model.train_cfg.precision, inputs.device):
        features = model.extract_feat(inputs, edges=batch.edges.float())
        losses = model.decode_head.loss_by_labels(features, batch.mask, batch.hints)
    assert features.guidance is not None and features.guidance.area_logits is not None
    area = resize(features.guidance.area_logits, inputs.shape[2:])
    return losses | {"loss_area": model.loss_area(area, batch.area, ignore_index=IGNORE)}
