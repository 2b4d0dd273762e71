"""The same two words, laid out as each tool exports them, read the same everywhere."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eaformer.batch.naming import plan
from eaformer.batch.tasks import Task
from eaformer.batch.within_polygons import WithinPolygons
from eaformer.cli import main
from eaformer.errors import InputError
from eaformer.images.documents import open_document
from eaformer.labels.alignment import Frame, read_frame
from eaformer.labels.layout import find_layout, pair_folder, splits_of
from eaformer.labels.reader import LabelReader
from eaformer.labels.regions import fill_regions
from mmseg_eaformer.datasets import TextFolderDataset

SHAPE = HEIGHT, WIDTH = 40, 80
BOXES = dict(train=(8, 4, 48, 12), val=(20, 20, 60, 36))  # left, top, right, bottom
LOAD = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]


def painted(box):
    mask = np.zeros(SHAPE, np.uint8)
    mask[box[1] : box[3] + 1, box[0] : box[2] + 1] = 1
    return mask


def corners(box):
    left, top, right, bottom = box
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def labelme(box):
    return json.dumps(dict(shapes=[dict(points=corners(box))], imageHeight=HEIGHT, imageWidth=WIDTH))


def paddle(box, name):
    return f"{name}\t{json.dumps([dict(transcription='字', points=corners(box), difficult=False)])}\r\n"


def yolo_box(box):
    (left, top), (right, bottom) = np.reshape(box, (2, 2)) / (WIDTH, HEIGHT)
    return f"2 {(left + right) / 2} {(top + bottom) / 2} {right - left} {bottom - top}\n"


def yolo_polygon(box):
    return "0 " + " ".join(map(str, np.divide(corners(box), (WIDTH, HEIGHT)).ravel()))


def coco(box, name="a.jpg"):
    bbox = [box[0], box[1], str(box[2] - box[0]), str(box[3] - box[1])]
    images = [dict(id=0, file_name=name, height=HEIGHT, width=WIDTH)]
    return json.dumps(
        dict(images=images, annotations=[dict(image_id=0, bbox=bbox, segmentation=[], iscrowd="0")])
    )


# Each gives a split's files. None stands for its photo, which has the same name in every split.
EXPORTS = dict(
    labelme=lambda split, box: {
        f"{split}/a.jpg": None,
        f"{split}/a.json": labelme(box),
        f"{split}/a.txt": "A sign",
    },
    labelme_in_images=lambda split, box: {
        f"{split}/images/a.jpg": None,
        f"{split}/images/a.json": labelme(box),
    },
    paddle=lambda split, box: {
        f"{split}/images/a.jpg": None,
        f"{split}/Label.txt": paddle(box, "images/a.jpg"),
    },
    ppocrlabel=lambda split, box: {
        f"{split}/a.jpg": None,
        f"{split}/Label.txt": paddle(box, "its old name\\a.jpg"),
        f"{split}/fileState.txt": "C:\\its old name\\a.jpg\t1\n",
        f"{split}/rec_gt.txt": "crop_img/a_crop_0.jpg\t[1]\n",
        f"{split}/crop_img/a_crop_0.jpg": None,
    },
    yolo=lambda split, box: {
        f"images/{split}/a.jpg": None,
        f"labels/{split}/a.txt": yolo_box(box),
        f"labels/{split}/classes.txt": "0\n1\nword\n",
        f"{split}.txt": f"images/{split}/a.jpg\n",
    },
    roboflow_yolo=lambda split, box: {
        f"{split.replace('val', 'valid')}/images/a.jpg": None,
        f"{split.replace('val', 'valid')}/labels/a.txt": yolo_polygon(box),
    },
    roboflow_coco=lambda split, box: {
        f"{split.replace('val', 'valid')}/a.jpg": None,
        f"{split.replace('val', 'valid')}/_annotations.coco.json": coco(box),
        "README.roboflow.txt": "Signs - v1",
    },
    cvat_coco=lambda split, box: {
        f"images/{split.replace('val', 'validation').title()}/a.jpg": None,
        f"annotations/instances_{split.replace('val', 'validation').title()}.json": coco(box),
    },
)


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (root / name).write_text(content, encoding="utf-8")
        else:
            noise = np.random.default_rng(len(name) + len(list(root.rglob("*")))).integers(
                0, 255, SHAPE, np.uint8
            )
            Image.fromarray(noise if content is None else content).save(root / name)
    return root


def areas(root, split=None):
    pairing = pair_folder(find_layout(root, split))
    assert pairing.problems == pairing.unused == []
    regions = (LabelReader().read(picture, read_frame(picture.path))[1] for picture in pairing.labelled)
    return [fill_regions(np.zeros(SHAPE, np.uint8), found, 1) for found in regions]


@pytest.fixture(params=EXPORTS)
def exported(request, tmp_path):
    for split, box in BOXES.items():
        put(tmp_path / "data", EXPORTS[request.param](split, box))
    return tmp_path / "data"


def test_the_data_set_and_check_read_an_export(exported, capsys):
    assert splits_of(exported) == ["train", "val"]
    for split, box in BOXES.items():
        (sample,) = TextFolderDataset(exported, split, pipeline=LOAD)
        assert np.array_equal(sample["gt_area_map"], painted(box))
    capsys.readouterr()
    assert main(["check", str(exported)]) == 0
    assert "Warning" not in capsys.readouterr().out


def test_evaluate_reads_an_export(exported, tmp_path, capsys):
    predicted = painted(BOXES["val"]) * 255
    predicted[:10, :10] = 255
    put(tmp_path, {"predicted/a.png": predicted})
    assert main(["evaluate", str(tmp_path / "predicted"), str(exported), "--split", "val", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["PixelPrecision"], report["WordRecall"]) == (100 * 41 * 17 / (41 * 17 + 100), 100)


def kept_boxes(source, pictures, orientation=None):
    """The left, top, right and bottom of what ``predict --within source`` keeps of each picture."""
    jobs, boxes = plan(pictures, Path(source).parent / "out")[0], []
    within = WithinPolygons(Path(source), jobs, orientation)
    for job in jobs:
        with open_document(job.source) as document:
            rows, columns = np.nonzero(within.part(Task(job, document, "", 0), document.read(0)).keep)
        boxes.append((columns.min(), rows.min(), columns.max(), rows.max()))
    return boxes


@pytest.mark.parametrize("splits", [["val"], ["train", "val"]])
def test_regions_are_found_for_given_pictures(exported, splits):
    photos = [pair_folder(find_layout(exported, split)).labelled[0].path for split in splits]
    assert kept_boxes(exported, photos) == [BOXES[split] for split in splits]


def test_regions_from_one_file_for_pictures_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(put(tmp_path, {"words.json": coco(BOXES["val"]), "x/a.jpg": None}))
    assert kept_boxes("words.json", [Path("x/a.jpg")]) == [BOXES["val"]]


def test_a_cvat_task_without_splits(tmp_path):
    put(tmp_path, {"images/default/a.jpg": None, "annotations/instances_default.json": coco(BOXES["val"])})
    assert splits_of(tmp_path) == [None]
    assert np.array_equal(areas(tmp_path), [painted(BOXES["val"])])


@pytest.mark.parametrize(("pictures", "labels"), [("images/", "labels/"), ("", "")])
def test_a_subfolder_named_test_hides_no_picture(tmp_path, pictures, labels):
    for stem in ("a", "test/b"):
        put(tmp_path, {f"{pictures}{stem}.jpg": None, f"{labels}{stem}.txt": ""})
    assert splits_of(tmp_path) == [None]
    assert len(areas(tmp_path)) == 2


def test_a_yolo_picture_without_a_file_has_no_text(tmp_path):
    put(tmp_path, {"images/a.jpg": None, "images/b.jpg": None, "labels/a.txt": yolo_box(BOXES["val"])})
    assert np.array_equal(areas(tmp_path), [painted(BOXES["val"]), np.zeros(SHAPE)])
    assert "b.jpg" in pair_folder(find_layout(tmp_path)).notes[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"b.jpg": None}, "b.jpg has no label"),
        ({"b.jpg": None, "b.json": "{}"}, "b.json is neither LabelMe"),
        ({"instances.json": '{"images": ['}, "instances.json is not valid JSON"),
        ({"Label.txt": paddle(BOXES["val"], "a.jpg")}, "a.json both label 'a'"),
    ],
)
def test_faults_among_pictures_are_named(tmp_path, files, message):
    put(tmp_path, {"a.jpg": None, "a.json": labelme(BOXES["val"])} | files)
    (problem,) = pair_folder(find_layout(tmp_path)).problems
    assert message in problem


def test_labels_of_an_unknown_tool_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no polygon files.*export\.json is neither"):
        pair_folder(find_layout(put(tmp_path, {"a.jpg": None, "export.json": "[]"})))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "shape"), [(1, SHAPE), (3, SHAPE), (6, SHAPE[::-1])])
def test_a_frame_is_the_displayed_pictures(tmp_path, suffix, orientation, shape):
    path, exif = tmp_path / f"a.{suffix}", Image.Exif()
    exif[274] = orientation
    Image.new("RGB", (WIDTH, HEIGHT)).save(path, **({"exif": exif} if orientation > 1 else {}))
    assert read_frame(path) == Frame(path, shape, orientation)


@pytest.mark.parametrize(("follows", "box"), [(None, (4, 20, 36, 40)), ("stored", (19, 8, 29, 72))])
def test_yolo_follows_the_displayed_picture_unless_told(tmp_path, follows, box):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (WIDTH, HEIGHT)).save(tmp_path / "a.jpg", exif=exif)
    (tmp_path / "a.txt").write_text("0 0.1 0.25 0.9 0.25 0.9 0.5")
    assert kept_boxes(tmp_path, [tmp_path / "a.jpg"], follows) == [box]
