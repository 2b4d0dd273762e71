"""The rest of what users wait for."""

from argparse import Namespace
from functools import partial
from tempfile import TemporaryDirectory

import cv2
import torch
from mmengine.dataset import BaseDataset
from mmseg.datasets import BaseSegDataset
from mmseg.evaluation import IoUMetric

from eaformer.files import write_atomically
from eaformer.images.pictures import encode_png
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.datasets.base import METAINFO
from mmseg_eaformer.metric import TextSegMetric

from .contestants import batch, build, our_config, photo, strokes
from .measuring import peak_megabytes, race, report

_SAMPLES = 20


def _load_all(dataset: BaseDataset, turn: int) -> None:
    for index in range(len(dataset)):
        dataset[index]


def loading(args: Namespace) -> None:
    side, ours = args.side, our_config("b0").train_pipeline
    ours[2]["crop_size"] = (side, side)
    stock = [
        *ours[:2],
        dict(type="RandomResize", scale=(side * 3 // 2, side), ratio_range=(0.5, 2.0), keep_ratio=True),
        dict(type="RandomCrop", crop_size=(side, side)),
        dict(type="PhotoMetricDistortion"),
        dict(type="PackSegInputs"),
    ]
    with TemporaryDirectory() as root:
        for index in range(_SAMPLES):
            image = photo(args.pictures, index, side * 3 // 2, side)
            write_atomically(f"{root}/images/{index}.jpg", cv2.imencode(".jpg", image)[1].tobytes())
            write_atomically(f"{root}/masks/{index}.png", encode_png(strokes(image)))
        folders = dict(img_path="images", seg_map_path="masks")
        datasets = {
            "Stock pipeline": BaseSegDataset(
                data_root=root, data_prefix=folders, metainfo=METAINFO, pipeline=stock
            ),
            "Ours, with area targets": TextFolderDataset(root, split=None, pipeline=ours),
        }
        works = {name: partial(_load_all, dataset) for name, dataset in datasets.items()}
        race(f"Loading {_SAMPLES} samples of {side}²", works, args.repeats)


def sliding(args: Namespace) -> None:
    model = build(our_config("b0"), args.side, args.device).eval()
    works = {}
    for factor in (2, 4):
        width, height = factor * args.side, factor * args.side * 3 // 4
        data = batch([photo(args.pictures, 0, width, height)])
        works[f"{width}×{height}"] = torch.no_grad()(lambda turn, data=data: model.test_step(data))
    race("Sliding windows, B0, fp32", works, min(args.repeats, 2))
    report("Their memory", {name: [peak_megabytes(work, args.device)] for name, work in works.items()}, "MB")


def metric(args: Namespace) -> None:
    width, height = 4 * args.side, 3 * args.side
    labels = torch.from_numpy(strokes(photo(args.pictures, 0, width, height))).long()[None]
    sample = dict(gt_sem_seg=dict(data=labels), pred_sem_seg=dict(data=labels.roll(1, 2)), img_path="a.jpg")
    works = {}
    for scorer in (IoUMetric(), TextSegMetric()):
        scorer.dataset_meta = METAINFO
        works[type(scorer).__name__] = lambda turn, scorer=scorer: scorer.process({}, [sample])
    race(f"Scoring {width}×{height}", works, args.repeats)
