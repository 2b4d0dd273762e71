import base64
import json
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from eaformer.errors import InputError
from eaformer.labels.polygons import read_polygon_file, read_regions, write_regions
from eaformer.labels.regions import Region, fill_regions

QUAD = [[10, 20], [90, 20], [90, 40], [10, 40]]
NUMBERS = "10,20,90,20,90,40,10,40"
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.fixture(scope="module")
def file_with(tmp_path_factory):
    folder = tmp_path_factory.mktemp("polygons")

    def write(content, suffix=".txt"):
        path = folder / f"gt_1{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (f"{NUMBERS},word", "word"),
        (f"\ufeff{NUMBERS},字\r\n\r\n", "字"),
        (f"\n {NUMBERS},one, two,three\n,,,\n", "one, two,three"),
        (NUMBERS, ""),
        (f"{NUMBERS},", ""),
        *[(f"{NUMBERS},{word}", word) for word in ["2019", "12,50", "1,000,000", "1,234,567 km", ",", "nan"]],
        ("10.0, 20.0, 9e1, 20, 90, 40., 10, 40, word", "word"),
        (NUMBERS.replace(",", ";") + ";a,b", "a,b"),
        (NUMBERS.replace(",", "\t") + "\ta b", "a b"),
        (",".join(f'"{field}"' for field in f"{NUMBERS},word".split(",")), "word"),
        ('10 20 90 40 "a, b"', "a, b"),
        ('10, 20, 90, 40, "2013"', "2013"),
        (f"{NUMBERS},caf\xe9".encode("latin-1"), "caf\ufffd"),
    ],
)
def test_lines_as_people_write_them(file_with, line, text):
    (region,) = read_regions(file_with(line))
    assert (region.points.tolist(), region.text, region.ignored) == (QUAD, text, False)


@pytest.mark.parametrize("word", ["###", '"###"', " ### ", "Latin,###", "###,,"])
def test_illegible_regions(file_with, word):
    assert read_regions(file_with(f"{NUMBERS},{word}"))[0].ignored


@pytest.mark.parametrize("ending", ["", ",word", ",7"])
def test_curved_text_keeps_all_its_corners(file_with, ending):
    (region,) = read_regions(file_with(f"0,9,50,-2,99,9,99,29,50,18,0,29{ending}"))
    assert region.points.shape == (6, 2)


@pytest.mark.parametrize(
    "line", ["word", "1,2,word", "2,0.5,0.5,0.2,0.1", "1e999,2,3,4", "1,5;2,5;3,5;4,5;a"]
)
def test_a_bad_line_is_named(file_with, line):
    with pytest.raises(InputError, match=r"gt_1\.txt, line 3"):
        read_regions(file_with(f"{NUMBERS},fine\n\n{line}"))


@pytest.mark.parametrize("position", range(8))
@pytest.mark.parametrize("damage", [["n/a"], [""], []])
def test_a_damaged_coordinate_gives_no_smaller_polygon(file_with, position, damage):
    fields = f"{NUMBERS},word".split(",")
    fields[position : position + 1] = damage
    with pytest.raises(InputError, match="line 1"):
        read_regions(file_with(",".join(fields)))


@pytest.mark.parametrize("word", ["27,29,MILL LANE", "50,30,Main St", "300,5,Rue A", "27,29,31,HIGH ST"])
def test_numbers_after_a_whole_box_begin_the_word(file_with, word):
    (region,) = read_regions(file_with(f"{NUMBERS},{word}"))
    assert (region.points.tolist(), region.text) == (QUAD, word)


def test_a_corner_that_may_be_a_word_needs_quotes(file_with):
    with pytest.raises(InputError, match=r"line 1: .*-20,30 may be a corner.*double quotes"):
        read_regions(file_with(f"{NUMBERS},-20,30,word"))
    assert len(read_regions(file_with(f'{NUMBERS},-20,30,"word"'))[0].points) == 5


@pytest.mark.parametrize(
    "corners", ["10,20,90,20,90,40,12,40,10,38", "10,20,80,20,90,30,90,40,10,40", f"{NUMBERS},1,30"]
)
def test_a_cut_or_bulging_box_keeps_five_corners(file_with, corners):
    assert len(read_regions(file_with(f"{corners},word"))[0].points) == 5


@pytest.mark.parametrize(
    "line", ["2 .5 .3 .8 .2", "0 0.5 0.3 0.8 0.2 0.93", "17 0.1 0.2 0.9 0.2 0.9 0.4 1e-1 0.4 \r\n"]
)
def test_yolo_boxes_and_polygons_of_any_class(file_with, line):
    picture = read_polygon_file(file_with(line))[None]
    assert picture.in_fractions
    assert np.allclose(picture.regions[0].points * 100, QUAD)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 50 30 80 20\n0 9 9 4 4", "may start with a class"),
        ("0 .5 .3 .8 .2\n0 .1 .2 .9 .2 .9 .4 .1", "line 2: expected YOLO"),
        (f"{NUMBERS},word".encode("utf-16"), "not UTF-8"),
        ("字.jpg\t[]".encode("gbk"), "line 1: .*not UTF-8"),
        ("a.jpg\t[]\na.jpg\t[]", "line 2: a.jpg is listed twice"),
        ('a.jpg\t[{"transcription": "a"}]', "line 1: a.jpg, word 1: the field 'points' is missing"),
    ],
)
def test_a_text_file_that_would_be_misread_is_named(file_with, content, message):
    with pytest.raises(InputError, match=rf"gt_1\.txt.*{message}"):
        read_polygon_file(file_with(content))


def test_paddles_illegible_words(file_with):
    words = [dict(transcription=text, points=QUAD) for text in ("a", "###", "*")]
    words.append(dict(transcription="b", points=QUAD, difficult=True))
    pictures = read_polygon_file(file_with(f"x/a b.jpg\t{json.dumps(words)}\nblank.jpg\t[]\n"))
    assert [region.ignored for region in pictures["x/a b.jpg"].regions] == [False, True, True, True]
    assert pictures["blank.jpg"].regions == ()


def coco_regions(file_with, **annotation):
    document = dict(images=[dict(id=1, file_name="a.jpg")], annotations=[dict(image_id=1, **annotation)])
    return read_regions(file_with(json.dumps(document), ".json"))


def test_cvats_boxes_turn_clockwise_about_their_centre(file_with):
    (region,) = coco_regions(file_with, bbox=[10, 20, 80, 20], attributes=dict(rotation=90.0, text="a"))
    assert np.allclose(region.points, [[60, -10], [60, 70], [40, 70], [40, -10]])
    assert region.text == "a"


@pytest.mark.parametrize(
    ("fields", "ignored"),
    [
        (dict(iscrowd="0"), False),
        (dict(iscrowd="1"), True),
        (dict(iscrowd=1, attributes=dict(occluded=False)), False),
        (dict(attributes=dict(illegible="true")), True),
    ],
)
def test_which_coco_masks_are_ignored(file_with, fields, ignored):
    (region,) = coco_regions(file_with, segmentation=dict(size=[2, 2], counts=[1, 3]), **fields)
    assert region.ignored == ignored


def test_compressed_run_lengths(file_with):
    mask = np.zeros((40, 60), np.uint8)
    mask[5:30, 10:25] = mask[33:36, 40:58] = 1
    mask[10:20, 14:20] = 0
    counts = r"e<i0?000000\OK55KK55KK55KK55KK55KK55?00000000dc0ZOR]O" + "0" * 33 + "_1"  # from pycocotools
    regions = coco_regions(file_with, segmentation=dict(size=[40, 60], counts=counts))
    assert np.array_equal(fill_regions(np.zeros_like(mask), regions, 1), mask)
    with pytest.raises(InputError, match="annotation 1: its run lengths do not add up"):
        coco_regions(file_with, segmentation=dict(size=[40, 60], counts=counts[:-5]))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(bool, (7, 9), fill=st.nothing()))
def test_masks_keep_their_shape(file_with, mask):
    counts = [0] * int(mask[0, 0]) + [len(list(run)) for _, run in groupby(mask.T.ravel())]
    regions = coco_regions(file_with, segmentation=dict(size=mask.shape, counts=counts))
    assert np.array_equal(fill_regions(np.zeros(mask.shape, np.uint8), regions, 1), mask)

    png = base64.b64encode(cv2.imencode(".png", mask.astype(np.uint8))[1]).decode()
    shape = dict(shape_type="mask", points=[[3.0, 2.0], [11.0, 8.0]], mask=png)
    regions = read_regions(file_with(json.dumps(dict(shapes=[shape])), ".json"))
    assert np.array_equal(
        fill_regions(np.zeros((9, 12), np.uint8), regions, 1), np.pad(mask, ((2, 0), (3, 0)))
    )


def test_labelme(file_with):
    shapes = [
        dict(label="word", points=QUAD, shape_type="polygon"),
        dict(label="###", points=[[10, 20], [90, 40]], shape_type="rectangle"),
        dict(label="o", points=[[50, 50], [53, 54]], shape_type="circle", flags=dict(ignore=False)),
    ]
    path = file_with("\ufeff" + json.dumps(dict(shapes=shapes, imageHeight=60, imageWidth=100)), ".JSON")
    word, illegible, circle = read_regions(path)
    assert word.points.tolist() == illegible.points.tolist() == QUAD
    assert [word.ignored, illegible.ignored, circle.ignored] == [False, True, False]
    assert np.allclose(np.linalg.norm(circle.points - 50, axis=1), 5, atol=1e-4)
    assert read_polygon_file(path)[None].shape == (60, 100)


def test_coco(file_with):
    images = [dict(id=7, file_name="sub\\a.jpg", height=60, width=100), dict(id=8, file_name="blank.jpg")]
    annotations = [
        dict(image_id=7, segmentation=[np.ravel(QUAD).tolist()], text="word"),
        dict(image_id=7, segmentation=[], bbox=[10, 20, 80, 20]),
        dict(image_id=7, bbox=[10, 20, 80, 20], iscrowd=1),
    ]
    pictures = read_polygon_file(file_with(json.dumps(dict(images=images, annotations=annotations)), ".json"))
    assert pictures["blank.jpg"].regions == ()
    assert [region.points.tolist() for region in pictures["sub/a.jpg"].regions] == [QUAD] * 3
    assert [region.ignored for region in pictures["sub/a.jpg"].regions] == [False, False, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"shapes": [', "not valid JSON"),
        ("[]", "neither LabelMe"),
        ('{"shapes": [{"label": "a"}]}', "shape 1: the field 'points' is missing"),
        ('{"shapes": [{"points": [[1, 2], [NaN, 4]]}]}', "shape 1: expected coordinates"),
        ('{"images": [], "annotations": [{"image_id": 3}]}', "annotation 1: no image has the id 3"),
    ],
)
def test_bad_json_is_named_with_the_place(file_with, content, message):
    with pytest.raises(InputError, match=rf"gt_1\.json.*{message}"):
        read_regions(file_with(content, ".json"))


corners = st.tuples(st.integers(-400, 40_000), st.integers(8, 40_000))
words = st.text('0123456789,;." aé字-', max_size=10).map(lambda word: " ".join(word.split()))


@seeded
@given(st.lists(st.tuples(st.lists(corners, min_size=3, max_size=8), words, st.booleans()), max_size=3))
def test_written_regions_read_back(file_with, drawn):
    regions = [Region(np.array(points, np.float32) / 4, word, ignored) for points, word, ignored in drawn]
    path = file_with("")
    write_regions(path, regions)
    for before, after in zip(regions, read_regions(path), strict=True):
        assert np.array_equal(before.points, after.points)
        assert (after.text, after.ignored) == ("###" if before.ignored else before.text, before.ignored)


def assert_result_or_clear_error(path):
    try:
        pictures = read_polygon_file(path)
    except InputError as error:
        assert path.name in str(error)
        return
    for region in (region for picture in pictures.values() for region in picture.regions):
        assert len(region.points) >= 3 and region.points.shape[1] == 2
        assert np.isfinite(region.points).all()


fields = st.sampled_from(
    ["1", "20", "007", "-3.5", "1e999", "nan", "", " ", "###", '"', "a", "\n", ";", "\0"]
)


@seeded
@given(st.binary() | st.lists(fields, max_size=16).map(",".join), st.sampled_from([".txt", ".json"]))
def test_fuzzed_text(file_with, content, suffix):
    assert_result_or_clear_error(file_with(content, suffix))


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2) | st.just(10**400),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


def places_in(node):
    for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, key
        yield from places_in(node[key])


@seeded
@given(st.data(), st.booleans(), anything)
def test_fuzzed_json(file_with, data, is_coco, value):
    shapes = [
        dict(label="a", points=[[1, 2], [3, 4]], shape_type=kind, flags={}) for kind in ("circle", None)
    ]
    labelme = dict(shapes=shapes, imageHeight=9, imageWidth=9)
    coco = dict(
        images=[dict(id=1, file_name="a.jpg", height=9, width=9)],
        annotations=[
            dict(image_id=1, segmentation=[[1, 2, 3, 4, 5, 6]]),
            dict(image_id=1, bbox=[1, 2, 3, 4], attributes=dict(rotation=5)),
            dict(image_id=1, segmentation=dict(size=[9, 9], counts=[40, 2, 39])),
        ],
    )
    document = coco if is_coco else labelme
    places = list(places_in(document))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = value
    assert_result_or_clear_error(file_with(json.dumps(document), ".json"))
