import cv2
import numpy as np
import pytest
import torch
from mmengine.runner import load_checkpoint

from eaformer.labels.regions import make_region
from mmseg_eaformer import InputError
from mmseg_eaformer.datasets import AddWordCores, PackTextHints
from mmseg_eaformer.datasets.hints import cores_of_words
from mmseg_eaformer.models.judge import cell_labels


def test_cores_are_shrunk_by_a_quarter_of_their_own_height_and_lie_apart():
    word_ids = np.zeros((60, 200), np.int32)
    word_ids[10:50, 10:110], word_ids[20:36, 110:190] = 1, 2
    expected = np.zeros_like(word_ids, np.uint8)
    expected[20:40, 20:100], expected[24:32, 114:186] = 1, 1
    regions = [make_region([10, 10, 109, 49]), make_region([110, 20, 189, 35])]
    drawn = AddWordCores()(dict(ori_regions=regions, ori_shape=(60, 200), seg_fields=[]))["gt_cores_map"]
    for cores in (cores_of_words(word_ids), drawn):
        square = np.ones((5, 5), np.uint8)  # right to within two pixels
        assert (cv2.erode(expected, square) <= cores).all() and (cores <= cv2.dilate(expected, square)).all()
        assert not cores[:, 102:112].any()


def test_a_cell_is_text_if_it_touches_any():
    area = torch.tensor([[[0, 0, 0, 1, 255, 1, 255, 0]]])
    assert cell_labels(area, (1, 4)).flatten().tolist() == [0, 1, 1, 255]


@pytest.mark.parametrize("name", ["eaformer_bundled", "eaformer_finetune"])
def test_every_weight_that_may_learn_gets_a_gradient(build_model, lettering, name):
    """Otherwise training in several processes would stop."""
    model, (rgb, truth) = build_model(name).train(), lettering((63, 125), "Moon", 36)
    labels = truth.view(np.uint8)
    maps = dict(gt_seg_map=labels, gt_effects_map=labels, gt_cores_map=labels)
    packed = PackTextHints()(dict(img=rgb, ori_shape=truth.shape, img_shape=truth.shape, **maps))
    batch = model.data_preprocessor({key: [value] for key, value in packed.items()}, True)
    losses = model(**batch, mode="loss")
    sum(losses.values()).backward()
    assert ("neck.loss_judge" in losses) == (name == "eaformer_finetune")
    assert losses["decode.loss_effects"] > 0 and losses["decode.loss_cores"] > 0
    assert [
        key for key, weight in model.named_parameters() if weight.requires_grad and weight.grad is None
    ] == []
    assert not any("dinov2" in key for key in model.state_dict())


def test_the_bundled_weights_are_not_loaded_into_another_model_in_silence(build_model):
    with pytest.raises(InputError, match="eaformer_finetune"):
        load_checkpoint(build_model("eaformer_folder"), "eaformer://small.safetensors")
