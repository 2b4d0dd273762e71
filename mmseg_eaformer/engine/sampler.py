"""An endless, seeded order of training samples that can start anywhere."""

from collections.abc import Iterator, Sequence, Sized
from itertools import count, islice

import numpy as np
from mmengine.dist import get_dist_info, sync_random_seed
from mmseg.registry import DATA_SAMPLERS
from torch.utils.data import Sampler

from eaformer.errors import InputError


@DATA_SAMPLERS.register_module()
class MixingSampler(Sampler[int]):
    """Shuffles a data set again and again, with each process taking its own part.

    Args:
        shares: For a ``ConcatDataset``, how often to draw from each of its sets, whatever their sizes.
    """

    def __init__(
        self, dataset: Sized, shares: Sequence[float] | None = None, seed: int | None = None
    ) -> None:
        self.sizes = [
            len(part) for part in (getattr(dataset, "datasets", [dataset]) if shares else [dataset])
        ]
        self.shares = np.array(shares or [1], float)
        if len(self.shares) != len(self.sizes) or self.shares.min() < 0 or not self.shares.any():
            raise InputError(f"shares={shares} must give a share to each of the {len(self.sizes)} data sets.")
        self.seed = sync_random_seed() if seed is None else seed
        self.rank, self.processes = get_dist_info()
        self.start = 0  # samples that this process has already trained on

    def _shuffled(self, part: int) -> Iterator[int]:
        offset = sum(self.sizes[:part])
        for epoch in count():
            yield from map(
                int, offset + np.random.default_rng([self.seed, part, epoch]).permutation(self.sizes[part])
            )

    def _mixed(self) -> Iterator[int]:
        parts = [self._shuffled(part) for part in range(len(self.sizes))]
        random = np.random.default_rng(self.seed)
        while True:
            for part in random.choice(len(parts), 4096, p=self.shares / self.shares.sum()).tolist():
                yield next(parts[part])

    def __iter__(self) -> Iterator[int]:
        return islice(self._mixed(), self.start * self.processes + self.rank, None, self.processes)

    def __len__(self) -> int:
        return sum(self.sizes)
