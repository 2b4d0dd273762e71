"""Canny edges: OpenCV's, and the same steps on tensors for exported graphs and bare tensors on a GPU."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from eaformer.prediction.network import CANNY_THRESHOLDS

from .layers import is_exporting

Sizes = Sequence[tuple[int, int]]

_TAN_22_5 = 13573 / 2**15  # as OpenCV rounds it
_JUMPS = 3  # in each step of hysteresis; each halves the longest chain of links


def canny_of_picture(picture: np.ndarray, low: float, high: float) -> np.ndarray:
    """(H, W, 3) uint8 -> (H, W) uint8, with 1 on edges."""
    return np.bitwise_and(cv2.Canny(picture, low, high), 1)


def opencv_canny(pixels: Tensor, low: float, high: float, sizes: Sizes | None = None) -> Tensor:
    """Runs on the CPU. A GPU that holds the pixels waits for it."""
    planes = pixels.to("cpu", torch.uint8).numpy()
    edges = np.zeros((len(planes), 1, *planes.shape[2:]), np.uint8)
    for index, (height, width) in enumerate(sizes or [planes.shape[2:]] * len(planes)):
        picture = cv2.merge(list(planes[index, :, :height, :width]))
        edges[index, 0, :height, :width] = canny_of_picture(picture, low, high)
    return torch.from_numpy(edges).to(pixels.device).float()


def without_padding(pixels: Tensor, sizes: Sizes | None) -> tuple[Tensor, Tensor]:
    """The pictures with their borders drawn out over the padding, and (B, 1, H, W) with 0 on the padding."""
    if sizes is None:
        return pixels, torch.ones_like(pixels[:, :1])
    rows, columns = (torch.arange(side, device=pixels.device) for side in pixels.shape[2:])
    pictures = [
        pixels[index]
        .index_select(1, rows.clamp(max=height - 1))
        .index_select(2, columns.clamp(max=width - 1))
        for index, (height, width) in enumerate(sizes)
    ]
    inside = [(rows[:, None] < height) & (columns < width) for height, width in sizes]
    return torch.stack(pictures), torch.stack(inside)[:, None].to(pixels.dtype)


def _strongest_gradient(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Sobel's dx, dy and |dx| + |dy|, from the first channel in which the last is largest."""
    padded = F.pad(pixels, (1, 1, 1, 1), mode="replicate")
    across, down = padded[..., 2:] - padded[..., :-2], padded[..., 2:, :] - padded[..., :-2, :]
    dx = across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]
    dy = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    magnitude, channel = (dx.abs() + dy.abs()).max(dim=1, keepdim=True)
    return dx.gather(1, channel), dy.gather(1, channel), magnitude


def _is_ridge(dx: Tensor, dy: Tensor, magnitude: Tensor) -> Tensor:
    """Non-maximum suppression along the gradient, with ties broken as OpenCV breaks them."""
    padded = F.pad(magnitude, (1, 1, 1, 1))
    span = {-1: slice(None, -2), 0: slice(1, -1), 1: slice(2, None)}

    def rise(down: int, right: int) -> Tensor:
        return magnitude - padded[..., span[down], span[right]]

    horizontal = dy.abs() < dx.abs() * _TAN_22_5
    vertical = dy.abs() > dx.abs() * (_TAN_22_5 + 2)
    diagonal, falling = ~(horizontal | vertical), dx * dy > 0
    return (
        horizontal & (rise(0, -1) > 0) & (rise(0, 1) >= 0)
        | vertical & (rise(-1, 0) > 0) & (rise(1, 0) >= 0)
        | diagonal & falling & (rise(-1, -1) > 0) & (rise(1, 1) > 0)
        | diagonal & ~falling & (rise(-1, 1) > 0) & (rise(1, -1) > 0)
    )


def _hysteresis(candidates: Tensor, strong: Tensor, steps: int) -> Tensor:
    """The candidates that are connected to a strong one, by union-find on all pixels at once.

    Each candidate gets a number, and the strong ones share the highest. A step links each number to a higher
    one that touches it, and follows the links. Whole segments merge, so the reach multiplies with each step.
    """
    is_candidate = candidates.flatten(1).float()
    numbers = is_candidate.cumsum(1)
    highest = numbers[:, -1:] + 1
    labels = torch.where(strong.flatten(1), highest, numbers) * is_candidate
    # At first each number links to itself. There are two more than pixels: 0 and the highest.
    links = torch.ones_like(F.pad(labels, (0, 2)), dtype=torch.long).cumsum(1) - 1
    for _ in range(steps):
        touching = F.max_pool2d(labels.view_as(candidates), 3, 1, 1).flatten(1) * is_candidate
        own = labels.long()
        # Of several pixels that write one link, any may win. Those with nothing to add write to 0.
        links = torch.maximum(links, links.scatter(1, own * (touching > labels), touching.long()))
        for _ in range(_JUMPS):
            links = links.gather(1, links)
        labels = links.gather(1, own) * is_candidate
    return (labels == highest).view_as(candidates).float()


def tensor_canny(pixels: Tensor, low: float, high: float, steps: int, sizes: Sizes | None = None) -> Tensor:
    """Weak edges are followed for so many ``steps``: to ask whether they have ended would stall a GPU."""
    pixels, inside = without_padding(pixels, sizes)
    dx, dy, magnitude = _strongest_gradient(pixels)
    magnitude = magnitude * inside
    candidates = _is_ridge(dx, dy, magnitude) & (magnitude > low)
    return _hysteresis(candidates, magnitude > high, steps)


@MODELS.register_module()
class CannyEdges(nn.Module):
    """(B, 3, H, W) whole numbers from 0 to 255 -> (B, 1, H, W) edges of 0 and 1.

    ``sizes`` gives each picture's height and width without its padding, whose border is no edge.
    ``steps`` matters only to ``tensor_canny``.
    """

    def __init__(
        self, low: float = CANNY_THRESHOLDS[0], high: float = CANNY_THRESHOLDS[1], steps: int = 5
    ) -> None:
        super().__init__()
        self.low, self.high, self.steps = low, high, steps

    def forward(self, pixels: Tensor, sizes: Sizes | None = None) -> Tensor:
        if pixels.is_cpu and not is_exporting():
            return opencv_canny(pixels, self.low, self.high, sizes)
        return tensor_canny(pixels.float(), self.low, self.high, self.steps, sizes)
