"""Each reader on a miniature copy of its benchmark's layout."""

import json
import shutil

import numpy as np
import pytest
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS
from PIL import Image

from eaformer.cli import main
from eaformer.errors import InputError
from mmseg_eaformer.datasets.survey import survey_set

TEXT = np.zeros((32, 48), np.uint8)
TEXT[8:16, 8:32] = 1
WITH_IGNORE = TEXT.copy()
WITH_IGNORE[24:, :8] = 255
PHOTO = np.full((32, 48, 3), 90, np.uint8)
LOAD = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]


def save(path, pixels=PHOTO, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def textseg_sample(folder, name):
    mask = np.where(TEXT, 100, WITH_IGNORE)
    mask[16:18, 8:32] = 200
    save(folder / "image" / f"{name}.jpg")
    save(folder / "semantic_label" / f"{name}_maskfg.png", mask)


def textseg(root):
    splits = dict(train=["a00001", "a00002"], val=["b00001"], test=["c00001"])
    for name in (name for names in splits.values() for name in names):
        textseg_sample(root, name)
    (root / "split.json").write_text(json.dumps(splits))
    return splits, WITH_IGNORE


def bts(root):
    for split in ("train", "val", "test"):
        textseg_sample(root / f"BTS_{split.upper()}", split)
    return dict(train=["train"], val=["val"], test=["test"]), WITH_IGNORE


def total_text(root):
    save(root / "Images/Train/img61.JPG")
    save(root / "groundtruth_pixel/Train/img61.jpg", TEXT * 255)
    upside_down = Image.Exif()
    upside_down[274] = 3
    save(root / "Images/Test/img1.jpg", exif=upside_down)
    save(root / "groundtruth_pixel/Test/img1.jpg", np.rot90(TEXT, 2) * 255)
    return dict(train=["img61"], test=["img1"]), TEXT


def icdar13(root):
    mask = np.full((32, 48, 3), 255, np.uint8)
    mask[8:16, 8:20], mask[8:16, 20:32], mask[24:, :8] = (0, 0, 0), (250, 255, 255), (10, 20, 30)
    mask[28:, :8] = (40, 0, 0)  # a colour that the list leaves out
    for picture, labels in [("100.jpg", "100_GT.bmp"), ("img_1.jpg", "gt_img_1.png")]:
        save(root / "Images" / picture)
        save(root / "GT" / labels, mask)
        lines = '0 0 0 9 9 8 8 20 16 "#"\r\n\r\n#10 20 30 4 28 0 24 8 32 " "\r\n'
        (root / picture.replace(".jpg", "_GT.txt")).write_text(f'{lines}250 255 255 25 12 20 8 32 16 "a"')
    (root / "GT/gt_img_1.txt").write_text('8, 8, 32, 16, "word"')  # the word boxes of another task
    return dict(train=["100"], test=["img_1"]), WITH_IGNORE


def coco_ts(root):
    images = {}
    for number, split in enumerate(["train", "val", "train"]):
        name = f"COCO_train2014_{number:012}"
        images[number] = dict(file_name=f"{name}.jpg", set=split)
        save(root / "train2014" / f"{name}.jpg")
        if number < 2:
            save(root / "coco_ts_labels" / f"{name}.png", WITH_IGNORE)
    (root / "cocotext.v2.json").write_text(json.dumps(dict(imgs=images)))
    return dict(train=["COCO_train2014_000000000000"], val=["COCO_train2014_000000000001"]), WITH_IGNORE


def mlt_s(root):
    for name in ["training_images_1/img_1.jpg", "training_images_1/img_2.png", "training_images_8/img_7.gif"]:
        save(root / f"ch8_{name}")
    save(root / "ch8_validation_images/img_2.jpg")
    for name in ["training_labels/img_1", "training_labels/img_7", "validation_labels/img_2"]:
        save(root / "MLT_S_labels" / f"{name}.png", WITH_IGNORE)
    return dict(train=["img_1", "img_7"], val=["img_2"]), WITH_IGNORE


def hiertext(root):
    for folder in ("train", "validation", "test"):
        save(root / folder / f"{folder}0.jpg")
        save(root / f"{folder}_gt" / f"{folder}0.png", TEXT * 255)
    return dict(train=["train0"], val=["validation0"], test=["test0"]), TEXT


BUILDERS = dict(
    TextSegDataset=textseg,
    BTSDataset=bts,
    TotalTextDataset=total_text,
    ICDAR13Dataset=icdar13,
    COCOTSDataset=coco_ts,
    MLTSDataset=mlt_s,
    HierTextDataset=hiertext,
)


def load(name, root, split="train", **options):
    with DefaultScope.overwrite_default_scope("mmseg"):
        dataset = DATASETS.build(dict(type=name, data_root=str(root), split=split, pipeline=LOAD, **options))
    return [dataset[index] for index in range(len(dataset))]


@pytest.mark.parametrize("name", BUILDERS)
def test_each_split_has_its_pictures_and_labels(tmp_path, name):
    splits, labels = BUILDERS[name](tmp_path)
    for split, names in splits.items():
        samples = load(name, tmp_path, split)
        assert [sample["sample_name"] for sample in samples] == names
        assert all(np.array_equal(sample["gt_seg_map"], labels) for sample in samples)


@pytest.mark.parametrize("name", BUILDERS)
@pytest.mark.parametrize("folder", ["missing", ""])
def test_missing_data_says_what_to_do(tmp_path, name, folder):
    with pytest.raises(InputError, match=rf"{tmp_path.name}.*EAFORMER_DATA.*data_root.*{name} expects"):
        load(name, tmp_path / folder)


@pytest.mark.parametrize("label_format", [None, "0/255"])
@pytest.mark.parametrize(
    ("name", "mask"),
    [
        ("COCOTSDataset", "COCO_train2014_000000000000.png"),
        ("MLTSDataset", "training_labels/img_7.png"),
        ("MLTSDataset", "img_7.png"),
    ],
)
def test_reannotated_labels(tmp_path, name, mask, label_format):
    BUILDERS[name](tmp_path)
    save(tmp_path / "better" / mask, TEXT * 255)
    (sample,) = load(name, tmp_path, label_dir="better", label_format=label_format)
    assert np.array_equal(sample["gt_seg_map"], TEXT)


def test_bts_with_255_as_text(tmp_path):
    bts(tmp_path)
    save(tmp_path / "BTS_TRAIN/semantic_label/train_maskfg.png", TEXT * 255)
    assert np.array_equal(load("BTSDataset", tmp_path)[0]["gt_seg_map"], TEXT)


def test_0_255_labels_in_place_of_the_original_ones_are_refused(tmp_path):
    coco_ts(tmp_path)
    save(tmp_path / "coco_ts_labels/COCO_train2014_000000000000.png", TEXT * 255)
    with pytest.raises(InputError, match="If 255 is text"):
        load("COCOTSDataset", tmp_path)


def test_coco_ts_labels_as_their_makers_spell_them(tmp_path):
    coco_ts(tmp_path)
    (tmp_path / "coco_ts_labels").rename(tmp_path / "COCO_TS_labels")
    assert np.array_equal(load("COCOTSDataset", tmp_path)[0]["gt_seg_map"], WITH_IGNORE)


def test_the_first_revision_of_textsegs_labels(tmp_path):
    textseg(tmp_path)
    shutil.copytree(tmp_path / "semantic_label", tmp_path / "semantic_label_v1")
    save(tmp_path / "semantic_label/c00001_maskfg.png", TEXT[::-1] * 100)
    (sample,) = load("TextSegDataset", tmp_path, "test", label_dir="semantic_label_v1")
    assert np.array_equal(sample["gt_seg_map"], WITH_IGNORE)


def test_swapped_bts_folders_are_pointed_out(tmp_path):
    bts(tmp_path)
    textseg_sample(tmp_path / "BTS_VAL", "more")
    (warning,) = survey_set(dict(type="BTSDataset", data_root=tmp_path)).warnings
    assert "BTS_VAL has 2 pictures and BTS_TRAIN only 1" in warning


@pytest.mark.parametrize("name", BUILDERS)
def test_a_whole_benchmark_gives_no_warning(tmp_path, name):
    for split in BUILDERS[name](tmp_path)[0]:
        found = survey_set(dict(type=name, data_root=tmp_path, split=split))
        assert found.warnings == found.problems == []


def test_a_mask_without_a_picture_in_any_split_still_does(tmp_path):
    textseg(tmp_path)
    save(tmp_path / "semantic_label/lost_maskfg.png", TEXT * 100)
    (warning,) = survey_set(dict(type="TextSegDataset", data_root=tmp_path)).warnings
    assert "lost_maskfg.png" in warning


@pytest.mark.parametrize("name", BUILDERS)
def test_any_tools_masks_are_scored_on_a_split(tmp_path, name, capsys):
    splits, labels = BUILDERS[name](tmp_path / "data")
    split, names = list(splits.items())[-1]
    predicted = labels > 0  # the ignored pixels too, which must not count
    predicted[8:12] = False  # half of the text
    for stem in [*names, "of another split"]:
        save(tmp_path / f"masks/{stem}.png", predicted)
    config = tmp_path / "config.py"
    config.write_text(
        f"test_dataloader = dict(dataset=dict(type={name!r}, data_root='none', split={split!r}))"
    )
    folders = [str(tmp_path / "masks"), str(tmp_path / "data")]
    assert main(["evaluate", *folders, "--config", str(config), "--split", "test", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["fgIoU"], report["pictures"], report["predictions_without_labels"]) == (50, len(names), 1)


def test_a_split_that_the_benchmark_lacks(tmp_path):
    with pytest.raises(InputError, match="train, test, not 'val'"):
        load("TotalTextDataset", tmp_path, "val")


@pytest.mark.parametrize(
    ("name", "lost", "message"),
    [
        ("TextSegDataset", "image/a00002.jpg", "lacks .* a00002"),
        ("TextSegDataset", "semantic_label/a00002_maskfg.png", r"a00002\.jpg has no mask"),
        ("MLTSDataset", "ch8_training_images_8", r"img_7\.png has no picture"),
    ],
)
def test_an_incomplete_download_is_not_trained_on(tmp_path, name, lost, message):
    BUILDERS[name](tmp_path)
    shutil.move(tmp_path / lost, tmp_path / ".lost")
    with pytest.raises(InputError, match=message):
        load(name, tmp_path)
