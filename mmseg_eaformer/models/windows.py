"""Cutting (B, H, W, C) grids into square windows for attention, and joining them again."""

import torch
import torch.nn.functional as F
from torch import Tensor

_NEVER = -1e4  # a score that softmax turns into 0, and that float16 can hold


def split_windows(x: Tensor, side: int, rows: int, columns: int) -> Tensor:
    """(B, H, W, C) -> (B * rows * columns, side * side, C), padded with zeros."""
    _, height, width, channels = x.shape
    x = F.pad(x, (0, 0, 0, columns * side - width, 0, rows * side - height))
    return x.reshape(-1, rows, side, columns, side, channels).transpose(2, 3).reshape(-1, side**2, channels)


def join_windows(windows: Tensor, side: int, rows: int, columns: int) -> Tensor:
    """Undo ``split_windows``, keeping its padding."""
    channels = windows.shape[-1]
    grid = windows.reshape(-1, rows, columns, side, side, channels).transpose(2, 3)
    return grid.reshape(-1, rows * side, columns * side, channels)


def padding_mask(keys: Tensor, side: int, rows: int, columns: int) -> Tensor:
    """What to add to each window's scores, so that no query attends to padding."""
    is_real = split_windows(torch.ones_like(keys[..., :1]), side, rows, columns)
    return (1 - is_real.transpose(1, 2)[:, None]) * _NEVER
