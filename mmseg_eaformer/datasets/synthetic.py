"""Generated scenes as an mmseg data set."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
from mmengine.dataset import BaseDataset
from mmengine.dist import barrier, is_main_process
from mmseg.registry import DATASETS

from eaformer.errors import InputError
from eaformer.synthesis import SceneGenerator, sample_seed, write_sample
from eaformer.synthesis.fonts import FontFolders

from .base import METAINFO
from .folder import TextFolderDataset
from .hints import cores_of_words


@DATASETS.register_module()
class SyntheticTextDataset(BaseDataset):
    """Makes each sample when it is asked for, so its length costs nothing and its pipeline has no loaders.

    ``size``, ``backgrounds``, ``fonts`` and ``drawings`` are those of ``SceneGenerator``.
    """

    METAINFO = {**METAINFO, "label_map": None, "reduce_zero_label": False}  # ConcatDataset wants them equal

    def __init__(
        self,
        length: int,
        size: tuple[int, int] = (256, 256),
        seed: int = 0,
        backgrounds: str | None = None,
        fonts: FontFolders = None,
        pipeline: Sequence[dict | Callable] = (),
        metainfo: dict | None = None,
        test_mode: bool = False,
        lazy_init: bool = False,
        drawings: str | None = None,
    ) -> None:
        if not isinstance(length, int) or length < 1:
            raise InputError(f"The length of a SyntheticTextDataset must be 1 or more, not {length!r}.")
        self.length, self.seed = length, seed
        self.generator = SceneGenerator(size, backgrounds, fonts, drawings)
        super().__init__(
            metainfo=metainfo,
            pipeline=list(pipeline),
            test_mode=test_mode,
            lazy_init=lazy_init,
            serialize_data=False,
        )

    def load_data_list(self) -> list[dict]:
        return []

    def __len__(self) -> int:
        return self.length

    def get_data_info(self, idx: int) -> dict[str, Any]:
        if not -self.length <= idx < self.length:
            raise IndexError(f"There is no sample {idx} among {self.length}.")
        idx %= self.length
        scene = self.generator.generate(sample_seed(self.seed, idx), with_regions=False)
        return dict(
            img=cv2.cvtColor(scene.image, cv2.COLOR_RGB2BGR),
            gt_seg_map=scene.mask,
            gt_effects_map=scene.effects,
            gt_cores_map=cores_of_words(scene.word_ids),
            seg_fields=["gt_seg_map", "gt_effects_map", "gt_cores_map"],
            ori_shape=scene.mask.shape,
            img_shape=scene.mask.shape,
            img_path=f"synthetic_{self.seed}_{idx:07d}.png",
            reduce_zero_label=False,
            sample_idx=idx,
        )


@DATASETS.register_module()
class SavedSyntheticTextDataset(TextFolderDataset):
    """A folder data set whose split is generated if it is missing. mmseg's test tools need real files."""

    def __init__(
        self, data_root: str, split: str = "val", length: int = 50, seed: int = 1, **options: Any
    ) -> None:
        root = Path(data_root).expanduser()
        if is_main_process() and not (root / split).exists():
            root.mkdir(parents=True, exist_ok=True)
            generator = SceneGenerator()
            with TemporaryDirectory(prefix=".", dir=root) as unfinished:
                for index in range(length):
                    write_sample(generator, Path(unfinished, split), seed, index)
                Path(unfinished, split).rename(root / split)
        barrier()
        super().__init__(root, split, **options)
