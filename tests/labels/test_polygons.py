import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eaformer.errors import InputError
from eaformer.labels.polygons import read_polygon_file, read_regions, write_regions
from eaformer.labels.regions import Region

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
    "line", ["word", "1,2,word", "0 0.5 0.5 0.2 0.1", "1e999,2,3,4", "1,5;2,5;3,5;4,5;a"]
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
        dict(image_id=7, segmentation=dict(counts="x"), bbox=[10, 20, 80, 20], iscrowd=1),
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
            dict(image_id=1, bbox=[1, 2, 3, 4]),
        ],
    )
    document = coco if is_coco else labelme
    places = list(places_in(document))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = value
    assert_result_or_clear_error(file_with(json.dumps(document), ".json"))
