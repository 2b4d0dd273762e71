"""The loader of a config's training crops."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
from mmengine import Config
from mmengine.dataset import worker_init_fn
from mmseg.registry import DATA_SAMPLERS, DATASETS
from torch.utils.data import DataLoader

from mmseg_eaformer.datasets import TextFolderDataset

from .batches import Batch, stack


def _fill_cache(dataset: TextFolderDataset, threads: int) -> None:
    def read(index: int) -> None:
        dataset[index]

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(read, range(len(dataset))))


def fresh_batches(config: Config, crops: int, first_step: int, workers: int, pinned: bool) -> Iterator[Batch]:
    """Pictures are decoded before the workers are forked, so that all of them share one copy."""
    cv2.setNumThreads(0)
    settings, seed = config.train_dataloader, config.randomness.seed
    dataset = DATASETS.build(settings.dataset)
    for part in dataset.datasets:
        if workers and isinstance(part, TextFolderDataset):
            _fill_cache(part, workers)
    sampler = DATA_SAMPLERS.build(settings.sampler, default_args=dict(dataset=dataset, seed=seed))
    sampler.start = first_step * crops
    preprocessor = config.model.data_preprocessor
    loader = DataLoader(
        dataset,
        crops,
        sampler=sampler,
        num_workers=workers,
        collate_fn=partial(stack, size=preprocessor.size, mean=preprocessor.mean),
        pin_memory=pinned,
        worker_init_fn=partial(worker_init_fn, num_workers=workers, rank=0, seed=seed + first_step),
        prefetch_factor=3 if workers else None,
        multiprocessing_context="fork" if workers else None,
    )
    return iter(loader)
