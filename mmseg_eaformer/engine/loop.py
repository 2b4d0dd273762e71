"""mmengine's training loop, resuming without loading the batches that came before."""

from collections.abc import Iterator, Sequence
from typing import Any

from mmengine.runner import IterBasedTrainLoop, Runner
from mmseg.registry import LOOPS

from .sampler import MixingSampler


class _NoBatches:
    """Stands in for the base loop's iterator, which each mmengine release advances in its own way."""

    def __next__(self) -> None:
        return None

    def skip_iter(self, steps: int) -> None:
        return None


@LOOPS.register_module()
class SeekingTrainLoop(IterBasedTrainLoop):
    """Tells a ``MixingSampler`` where to go on. With any other sampler it is ``IterBasedTrainLoop``."""

    def __init__(self, runner: Runner, dataloader: Any, **options: Any) -> None:
        super().__init__(runner, dataloader, **options)
        self._batches: Iterator | None = None
        if isinstance(self.dataloader.sampler, MixingSampler):
            self.dataloader_iterator = _NoBatches()  # type: ignore[assignment]

    def run_iter(self, data_batch: Sequence[dict] | None) -> None:
        if data_batch is None:
            if self._batches is None:
                self.dataloader.sampler.start = self.iter * self.dataloader.batch_size
                self._batches = iter(self.dataloader)
            data_batch = next(self._batches)
        super().run_iter(data_batch)
