import numpy as np
import pytest
from mmengine.dataset import ConcatDataset
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS

from eaformer.errors import InputError
from eaformer.synthesis import SceneGenerator, sample_seed
from mmseg_eaformer.datasets import SyntheticTextDataset

pytestmark = pytest.mark.usefixtures("bare_machine")


def test_a_sample_is_the_generators_scene_in_bgr():
    sample = SyntheticTextDataset(10, size=(48, 64), seed=3)[7]
    scene = SceneGenerator((48, 64)).generate(sample_seed(3, 7))
    assert np.array_equal(sample["img"], scene.image[..., ::-1])
    assert np.array_equal(sample["gt_seg_map"], scene.mask)
    assert sample["ori_shape"] == sample["img_shape"] == (48, 64)


def test_huge_sets_concatenate_and_run_mmsegs_transforms():
    init_default_scope("mmseg")
    pipeline = [dict(type="RandomCrop", crop_size=(32, 32)), dict(type="PackSegInputs")]
    config = dict(type="SyntheticTextDataset", length=10**9, size=(64, 64), pipeline=pipeline)
    both = ConcatDataset([DATASETS.build(config), DATASETS.build(dict(config, seed=1))])
    assert len(both) == 2 * 10**9
    assert both.metainfo["classes"] == ("background", "text")
    packed = both[10**9 + 5]
    assert packed["inputs"].shape == (3, 32, 32)
    assert packed["data_samples"].gt_sem_seg.shape == (32, 32)
    assert packed["data_samples"].img_path == "synthetic_1_0000005.png"


def test_iteration_ends_and_neighbouring_seeds_share_nothing():
    pictures = [s["img"].tobytes() for seed in (0, 1) for s in SyntheticTextDataset(5, (64, 64), seed)]
    assert len(pictures) == len(set(pictures)) == 10


@pytest.mark.parametrize("length", [0, -1, 2.5])
def test_a_bad_length_is_refused(length):
    with pytest.raises(InputError, match="length"):
        SyntheticTextDataset(length)
