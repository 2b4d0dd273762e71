"""The part of each page that ``--within`` keeps: one box for all, or each page's own polygons."""

from typing import NamedTuple, Protocol

import numpy as np

from ..errors import InputError
from ..images.pages import Page
from .tasks import Task

Box = tuple[int, int, int, int]  # x, y, width, height


class Part(NamedTuple):
    keep: np.ndarray  # bool, of the page's size
    box: Box | None = None  # where given, nothing else needs computing


class Within(Protocol):
    def settings(self, task: Task) -> object:
        """As a recipe's settings."""

    def part(self, task: Task, page: Page) -> Part: ...


class WithinBox(NamedTuple):
    box: Box

    def settings(self, task: Task) -> object:
        return self.box

    def part(self, task: Task, page: Page) -> Part:
        x, y, width, height = self.box
        keep = np.zeros(page.rgb.shape[:2], bool)
        inside = keep[y : y + height, x : x + width]
        if not inside.size:
            raise InputError(f"the box lies outside its {page.rgb.shape[1]}×{page.rgb.shape[0]} pixels.")
        inside[:] = True
        return Part(keep, self.box)
