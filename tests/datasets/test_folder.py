import base64
import copy
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mmengine.registry import DefaultScope
from PIL import Image, ImageOps

from eaformer.errors import InputError
from eaformer.images.pictures import encode_png
from eaformer.labels.regions import area_map, make_region
from mmseg_eaformer.datasets import TextFolderDataset
from mmseg_eaformer.datasets.polygon_targets import background_only_map

PHOTO = np.random.default_rng(0).integers(0, 256, (40, 64, 3), np.uint8)
TEXT = np.zeros((40, 64), np.uint8)
TEXT[5:13, 8:51] = 1
BOX = "8,5,50,5,50,12,8,12,word\n"
LOAD = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]


def put(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        elif isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            content.save(path, exif=content.getexif())
    return root


def build(root, pipeline=LOAD, split=None, **options):
    with DefaultScope.overwrite_default_scope("mmseg"):
        return TextFolderDataset(data_root=root, split=split, pipeline=pipeline, **options)


def rotated(pixels, orientation):
    image = Image.fromarray(pixels)
    image.getexif()[274] = orientation
    return image


@pytest.fixture
def one_pair(tmp_path):
    return put(tmp_path, {"images/a.png": PHOTO, "masks/a.png": TEXT * 255})


def test_a_set_that_mixes_masks_and_polygons(tmp_path):
    files = {
        "images/sub dir/é.PNG": PHOTO,
        "masks/sub dir/é.png": TEXT * 255,
        "images/both.png": PHOTO,
        "masks/both.png": TEXT * 255,
        "polygons/both.txt": BOX,
        "images/boxes.png": PHOTO,
        "polygons/gt_boxes.txt": BOX + "10,30,20,35,###",
        "images/no text.png": PHOTO,
        "polygons/no text.txt": "",
        "images/.DS_Store": "junk",
        "masks/._both.png": "junk",
    }
    both, boxes, no_text, mask = build(put(tmp_path / "val", files).parent, split="val")
    assert np.array_equal(mask["img"], PHOTO[..., ::-1])
    assert mask["seg_fields"] == ["gt_seg_map"]
    assert both["seg_fields"] == boxes["seg_fields"] == ["gt_seg_map", "gt_area_map"]
    assert np.array_equal([mask["gt_seg_map"], both["gt_seg_map"], both["gt_area_map"]], [TEXT] * 3)
    area = TEXT.copy()
    area[30:36, 10:21] = 255
    assert np.array_equal(boxes["gt_area_map"], area)
    assert boxes["gt_seg_map"][[8, 14, 32, 20], 15].tolist() == [255, 255, 255, 0]
    assert not no_text["gt_seg_map"].any() and not no_text["gt_area_map"].any()


@pytest.mark.parametrize(
    "document",
    [
        dict(shapes=[dict(points=[[8, 5], [50, 12]], shape_type="rectangle")]),
        dict(
            images=[dict(id=1, file_name="images/a.png")], annotations=[dict(image_id=1, bbox=[8, 5, 42, 7])]
        ),
    ],
)
def test_json_polygons(tmp_path, document):
    name = "a" if "shapes" in document else "instances"
    root = put(tmp_path, {"images/a.png": PHOTO, f"polygons/{name}.json": json.dumps(document)})
    assert np.array_equal(build(root)[0]["gt_area_map"], TEXT)


def painted_in_labelme(mask):
    png = base64.b64encode(encode_png(mask * 255)).decode()
    return json.dumps(dict(shapes=[dict(shape_type="mask", points=[[0, 0], [63, 39]], mask=png)]))


@pytest.mark.parametrize(
    ("painted", "shapes", "are_strokes"),
    [("letters", None, True), ("blob", None, False), ("letters", "words", False), ("blob", "strokes", True)],
)
def test_painted_shapes_are_strokes_or_words(tmp_path, lettering, painted, shapes, are_strokes):
    mask = lettering(TEXT.shape, "Bad", 24)[1].astype(np.uint8) if painted == "letters" else TEXT
    root = put(tmp_path, {"a.png": PHOTO, "a.json": painted_in_labelme(mask)})
    sample = build(root, shapes=shapes)[0]
    assert ("ori_regions" not in sample) == are_strokes
    assert np.array_equal(sample["gt_seg_map" if are_strokes else "gt_area_map"], mask)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(*[st.integers(0, 20)] * 4, st.booleans()), max_size=5))
def test_polygon_targets_against_slices(boxes):
    regions = [make_region([x, y, x + w, y + h], ignored=ignored) for x, y, w, h, ignored in boxes]
    area, near = np.zeros((2, 30, 35), np.uint8)
    for x, y, w, h, ignored in sorted(boxes, key=lambda box: not box[4]):
        area[y : y + h + 1, x : x + w + 1] = 255 if ignored else 1
        near[max(0, y - 4) : y + h + 5, max(0, x - 4) : x + w + 5] = 1
    assert np.array_equal(area_map(regions, area.shape), area)
    labels = background_only_map(regions, area.shape)
    assert (labels[area > 0] == 255).all()
    assert not labels[near == 0].any()


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("follows", ["stored", "displayed"])
@pytest.mark.parametrize("kind", ["masks", "polygons"])
def test_labels_of_rotated_photos_match_the_displayed_picture(tmp_path, orientation, follows, kind):
    displayed = np.asarray(ImageOps.exif_transpose(rotated(TEXT, orientation)))
    labelled = TEXT if follows == "stored" else displayed
    rows, columns = labelled.nonzero()
    box = f"{columns.min()},{rows.min()},{columns.max()},{rows.max()},word"
    label = {"masks/a.png": labelled * 255} if kind == "masks" else {"polygons/a.txt": box}
    root = put(tmp_path, {"images/a.png": rotated(PHOTO, orientation)} | label)
    sizes_tell = orientation >= 5
    if not sizes_tell:
        with pytest.raises(InputError, match=r"a\.png has an EXIF rotation.*label_orientation"):
            build(root)[0]
    sample = build(root, label_orientation=None if sizes_tell else follows)[0]
    assert sample["img"].shape[:2] == displayed.shape
    assert np.array_equal(sample["gt_seg_map" if kind == "masks" else "gt_area_map"], displayed)


def test_a_mask_with_its_own_rotation_is_turned_once(tmp_path):
    root = put(tmp_path, {"images/a.png": rotated(PHOTO, 3), "masks/a.png": rotated(TEXT * 255, 3)})
    assert np.array_equal(build(root)[0]["gt_seg_map"], np.rot90(TEXT, 2))


def test_test_time_augmentation_gets_our_loaders_and_the_config_stays(one_pair):
    scales = [dict(type="Resize", scale_factor=scale, keep_ratio=True) for scale in (0.5, 2.0)]
    steps = [scales, [dict(type="LoadAnnotations")], [dict(type="PackSegInputs")]]
    pipeline = [dict(type="LoadImageFromFile"), dict(type="TestTimeAug", transforms=steps)]
    original = copy.deepcopy(pipeline)
    packed = build(one_pair, pipeline)[0]
    assert pipeline == original
    assert [tuple(picture.shape) for picture in packed["inputs"]] == [(3, 20, 32), (3, 80, 128)]
    for sample in packed["data_samples"]:
        assert np.array_equal(sample.gt_sem_seg.data[0], TEXT)
        assert sample.sample_name == "a"


def test_augmentation_moves_the_area_with_the_picture(tmp_path):
    root = put(tmp_path, {"images/a.png": PHOTO, "polygons/a.txt": BOX})
    sample = build(root, [*LOAD, dict(type="RandomFlip", prob=1.0)])[0]
    assert np.array_equal(sample["gt_area_map"], TEXT[:, ::-1])


def test_the_cache_spares_the_files_and_survives_changes_in_place(one_pair):
    dataset = build(one_pair, cache_megabytes=1)
    first = dataset[0]
    first["img"][:] = first["gt_seg_map"][:] = 7
    put(one_pair, {"images/a.png": "gone", "masks/a.png": "gone"})
    assert np.array_equal(dataset[0]["img"], PHOTO[..., ::-1])
    assert np.array_equal(dataset[0]["gt_seg_map"], TEXT)


def test_the_cache_keeps_to_its_bound(one_pair):
    dataset = build(one_pair, cache_megabytes=(PHOTO.nbytes + TEXT.nbytes - 1) / 2**20)
    dataset[0]
    put(one_pair, {"images/a.png": ~PHOTO, "masks/a.png": TEXT * 0})
    assert np.array_equal(dataset[0]["img"], PHOTO[..., ::-1])
    assert not dataset[0]["gt_seg_map"].any()


def test_a_data_set_reaches_a_spawned_worker(one_pair):
    assert np.array_equal(pickle.loads(pickle.dumps(build(one_pair)))[0]["gt_seg_map"], TEXT)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"masks/a.png": TEXT}, "images does not exist.*EAFORMER_DATA"),
        ({"images/a.png": PHOTO}, "no masks and no polygon files"),
        ({"images/.keep": "", "masks/.keep": ""}, "no labelled pictures"),
        ({"images/a.png": PHOTO, "masks/b.png": TEXT}, r"a\.png has no label"),
        ({"images/a.png": PHOTO, "masks/a.png": TEXT[:30]}, r"a\.png is for 64×30 .* 64×40"),
        ({"images/a.png": PHOTO, "masks/a.png": TEXT.T.copy()}, r"a\.png is for 40×64"),
        ({"images/a.png": PHOTO, "masks/a.png": TEXT * 3}, r"a\.png has the value 3"),
        ({"images/a.png": PHOTO, "masks/a.png": "junk"}, r"masks/a\.png: not a JPEG"),
        ({"images/a.png": "", "masks/a.png": TEXT}, r"images/a\.png: the file is empty"),
        ({"images/a.png": PHOTO, "polygons/a.txt": "1,2"}, r"a\.txt, line 1"),
        ({"images/a.png": PHOTO, "polygons/a.txt": "99,2,120,9,x"}, r"a\.txt has a polygon .* outside"),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        build(put(tmp_path, files))[0]
