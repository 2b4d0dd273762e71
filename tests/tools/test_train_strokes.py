import numpy as np
import pytest
import torch
from mmengine import Config

from mmseg_eaformer import config_path
from mmseg_eaformer.datasets.hints import PackTextHints

CPU = torch.device("cpu")
MEAN = [123.675, 116.28, 103.53]


@pytest.fixture
def packed(photo):
    """A whole crop with both hints, and a smaller one with none."""

    def pack(image, **hints):
        mask = (image[..., 1] < 80).astype(np.uint8)
        maps = {f"gt_{name}_map": np.roll(mask, shift, 1) for name, shift in hints.items()}
        return PackTextHints()(dict(img=image, gt_seg_map=mask, img_shape=mask.shape, **maps))

    return [pack(photo[100:164, 200:264].copy(), effects=3, cores=9), pack(photo[300:341, 230:280].copy())]


def test_a_stacked_batch_has_the_losses_that_mmsegs_path_gives(tool, build_model, packed):
    batches, model = tool("stroke_training.batches"), build_model("eaformer_bundled").train()
    ours = batches.losses_on(model, batches.stack(packed, (64, 64), MEAN))
    data = model.data_preprocessor({key: [one[key] for one in packed] for key in packed[0]}, training=True)
    theirs = {name.split(".")[1]: loss.item() for name, loss in model(**data, mode="loss").items()}
    assert {name: loss.item() for name, loss in ours.items()} == pytest.approx(theirs, rel=2e-3)


def test_each_crop_serves_the_given_number_of_times_and_steps_apart(tool):
    batches = tool("stroke_training.batches")
    fresh = (batches.Batch(*[torch.tensor([step])] * 5) for step in range(40))
    seen = [batch.mask.tolist() for batch in batches.echoed(fresh, 3, 4, CPU)]
    assert seen[0] == [0, 0, 0]
    assert seen[11:] == [[step, step - 4, step - 8] for step in range(11, 40)]


@pytest.fixture
def new_run(tool, tmp_path):
    def start(folder, steps):
        config = Config.fromfile(config_path("eaformer_bundled"))
        config.merge_from_dict({"train_cfg.max_iters": steps, "default_hooks.checkpoint.interval": 2})
        config.default_hooks.logger.interval = 1
        (tmp_path / folder).mkdir(exist_ok=True)
        return tool("train_strokes").Run(config, tmp_path / folder, CPU)

    return start


def test_an_interrupted_run_ends_with_the_same_weights(tool, new_run, packed):
    batch = tool("stroke_training.batches").stack(packed, (64, 64), MEAN)
    (whole := new_run("whole", 4)).train(iter([batch] * 4), None)
    with pytest.raises(StopIteration):
        new_run("cut", 4).train(iter([batch] * 3), None)
    (resumed := new_run("cut", 4)).train(iter([batch] * 2), None)
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict())


def test_a_deadline_that_has_passed_ends_the_schedule(tool, new_run, packed):
    batch = tool("stroke_training.batches").stack(packed, (64, 64), MEAN)
    (run := new_run("late", 1000)).train(iter([batch] * 5), deadline=1e-9)
    assert run.step == 2
    assert (run.folder / "strokes.safetensors").exists()
