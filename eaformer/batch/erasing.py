"""What ``eaformer erase`` makes of a page."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..editing.effects import find_effects
from ..errors import InputError
from ..files import real_path
from ..images.pages import Page
from ..labels.alignment import align_mask
from ..labels.format_survey import settle_prediction_format
from ..labels.label_formats import to_labels
from ..labels.masks import TEXT, read_mask_file
from ..labels.pairing import Label, mask_labels
from .companions import Companions, frame_of, orientation_followed, pages_by_name
from .editing import erased_picture, visible_pixels
from .naming import Job
from .outputs import Kind, Result
from .stamps import file_checksum
from .tasks import Recipe, Task


class Erasing:
    kinds = (Kind.ERASED,)
    needs_original = True

    def __init__(
        self,
        masks: Path,
        jobs: Sequence[Job],
        exact: bool = False,
        label_format: str | None = None,
        label_orientation: str | None = None,
    ) -> None:
        """``masks`` is a folder, or one file for every page."""
        pages = pages_by_name(jobs)
        if masks.is_file():
            labels = [Label(name, masks) for name in pages]
        else:
            sources = {real_path(job.source) for job in jobs}
            labels = [label for label in mask_labels(masks) if real_path(label.path) not in sources]
        self._companions = Companions(pages, labels, [], f"{masks} has no mask of that name.")
        self._exact, self._format, self._orientation = exact, label_format, label_orientation

    def start(self, threads: int) -> None:
        """There is nothing to load."""

    def recipe(self, task: Task, threads: int) -> Recipe:
        path = self._companions.of(task).mask
        assert path is not None
        settings = file_checksum(path), self._exact, self._format, self._orientation
        return Recipe(settings, partial(self._results, task, path))

    def _results(
        self, task: Task, path: Path, page: Page, kinds: Collection[Kind]
    ) -> Iterator[tuple[Kind, Result]]:
        file = read_mask_file(path)
        # File by file, since an editor may have saved one mask in another way than the rest.
        labels = to_labels(file, self._format or settle_prediction_format([path], lambda _: file), path)
        orientation = "displayed" if file.turned else orientation_followed(path, page, self._orientation)
        marked = align_mask(labels, path, frame_of(task, page), orientation)[0] == TEXT
        if marked.all():
            raise InputError(f"{path} marks every pixel. If it marks none, name its --label-format.")
        mask = marked.view(np.uint8) * np.uint8(255)
        yield (
            Kind.ERASED,
            erased_picture(page, mask if self._exact else find_effects(visible_pixels(page), mask)),
        )
