import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.dataset import DefaultSampler
from mmengine.registry import DefaultScope
from mmseg.evaluation import IoUMetric
from PIL import Image

from eaformer.errors import InputError
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.metric import TextSegMetric


def make_samples():
    rng = np.random.default_rng(0)
    return [
        dict(
            img_path=f"{size}/picture.jpg",
            pred_sem_seg=dict(data=torch.from_numpy(rng.integers(0, 2, (1, size, 9)))),
            gt_sem_seg=dict(data=torch.from_numpy(rng.choice([0, 1, 255], (1, size, 9)))),
        )
        for size in (1, 8, 20)
    ]


def evaluate(samples, metric=None):
    metric = metric or TextSegMetric()
    metric.process(None, samples)
    return metric.evaluate(len(samples))


def test_scores_equal_those_of_mmseg_for_the_text_class():
    samples = make_samples()
    areas = [
        IoUMetric.intersect_and_union(s["pred_sem_seg"]["data"], s["gt_sem_seg"]["data"], 2, 255)
        for s in samples
    ]
    stock = IoUMetric.total_area_to_metrics(*map(sum, zip(*areas, strict=True)), ["mIoU", "mFscore"])
    result = evaluate(samples)
    assert list(result) == ["fgIoU", "Fscore", "FscorePerImage", "Precision", "Recall", "BoundaryIoU"]
    for name in ("fgIoU", "Fscore", "Precision", "Recall"):
        assert result[name] == pytest.approx(100 * stock[name.removeprefix("fg")][1])


def test_predictions_without_the_leading_axis():
    samples = make_samples()
    for sample in samples:
        sample["pred_sem_seg"]["data"] = sample["pred_sem_seg"]["data"][0]
    assert evaluate(samples) == evaluate(make_samples())


def test_resized_labels_are_refused():
    sample = make_samples()[0] | dict(gt_sem_seg=dict(data=torch.zeros(1, 4, 4)))
    with pytest.raises(InputError, match="LoadAnnotations comes after Resize"):
        evaluate([sample])


def test_outputs_of_another_data_set_do_not_collide_in_silence(tmp_path):
    with pytest.raises(InputError, match="both written to"):
        evaluate(make_samples(), TextSegMetric(output_dir=tmp_path))


def test_a_mixed_folder_is_scored_and_written_by_subfolder(tmp_path):
    mask = np.zeros((20, 30), np.uint8)
    mask[5:10, 5:20] = 255
    for name in ("images/x/a.png", "images/y/a.png", "masks/x/a.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        Image.fromarray(mask).save(tmp_path / name)
    (tmp_path / "polygons/y").mkdir(parents=True)
    (tmp_path / "polygons/y/a.txt").write_text("5,5,19,9,found\n0,15,9,19,missed")
    pipeline = [dict(type=name) for name in ("LoadImageFromFile", "LoadAnnotations", "PackSegInputs")]
    with DefaultScope.overwrite_default_scope("mmseg"):
        dataset = TextFolderDataset(tmp_path, split=None, pipeline=pipeline)
    prediction = dict(pred_sem_seg=dict(data=torch.from_numpy(mask[None] // 255)))
    samples = [packed["data_samples"].to_dict() | prediction for packed in dataset]

    result = evaluate(samples, TextSegMetric(output_dir=tmp_path / "out", keep_results=True))
    assert [result[name] for name in ("fgIoU", "FscorePerImage", "PixelPrecision")] == [100] * 3
    assert result["WordRecall"] == 50
    assert all(np.array_equal(Image.open(tmp_path / "out" / folder / "a.png"), mask) for folder in "xy")
    with pytest.raises(InputError, match="part of the data set"):
        evaluate(samples, TextSegMetric(output_dir=tmp_path / "masks"))


def test_two_processes_give_the_scores_of_one(tmp_path):
    environment = os.environ | dict(PYTHONPATH=os.pathsep.join(sys.path), CUDA_VISIBLE_DEVICES="")
    subprocess.run([sys.executable, __file__], cwd=tmp_path, env=environment, check=True, timeout=300)
    for rank in range(2):
        assert json.loads((tmp_path / f"{rank}.json").read_text()) == evaluate(make_samples())


def evaluate_share(rank):
    store = torch.distributed.FileStore("store", 2)
    torch.distributed.init_process_group("gloo", store=store, rank=rank, world_size=2)
    samples, metric = make_samples(), TextSegMetric()
    # Three pictures on two processes: the sampler repeats one.
    metric.process(None, [samples[index] for index in DefaultSampler(samples, shuffle=False)])
    Path(f"{rank}.json").write_text(json.dumps(metric.evaluate(len(samples))))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    # Forking from a fresh interpreter imports torch once, and inherits no threads from other tests.
    torch.multiprocessing.start_processes(evaluate_share, nprocs=2, start_method="fork")
