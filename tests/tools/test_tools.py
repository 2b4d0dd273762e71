import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from eaformer.labels.polygons import read_regions
from eaformer.labels.regions import area_map, make_region
from mmseg_eaformer.tuning.pseudo_labels import label_words

TOOLS = Path(__file__).parents[2] / "tools"


def run(script, *arguments):
    done = subprocess.run([sys.executable, TOOLS / script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_benchmark_prints_a_row_for_each_contestant(tmp_path, photo):
    cv2.imwrite(str(tmp_path / "photo.jpg"), photo)
    options = "--archs b0 --side 128 --repeats 1 --rows inference training loading metric folder"
    table = run("benchmark.py", tmp_path, *options.split())
    assert table.count("| SegFormer fp32 |") == table.count("| EAFormer fp32 |") == 3
    assert "Ours, with area targets" in table
    assert "TextSegMetric" in table
    assert "| With --words --erase |" in table


def test_pseudo_labels_draw_the_strokes_inside_legible_polygons(tmp_path, lettering, iou):
    rgb, truth = lettering((200, 260), "Hotel\n\nHotel", 50, at=(30, 10))
    for folder in ("images", "polygons"):
        (tmp_path / folder).mkdir()
    cv2.imwrite(str(tmp_path / "images/a.png"), rgb)
    (tmp_path / "polygons/a.txt").write_text(
        "28,14,184,14,184,62,28,62,Hotel\n28,110,184,110,184,170,28,170,###"
    )
    run("pseudo_label.py", tmp_path, "-o", tmp_path / "labelled")
    labels = cv2.imread(str(tmp_path / "labelled/a.png"), cv2.IMREAD_UNCHANGED)
    assert iou(labels[:100] == 1, truth[:100]) > 0.95
    assert np.all(labels[110:170, 28:184] == 255)


def test_drawings_with_text_are_left_out(tmp_path, lettering):
    (tmp_path / "library/animals").mkdir(parents=True)
    blob = cv2.circle(np.zeros((600, 900, 4), np.uint8), (450, 300), 200, (40, 90, 160, 255), -1)
    cv2.imwrite(str(tmp_path / "library/animals/blob.png"), blob)
    cv2.imwrite(str(tmp_path / "library/animals/cow.png"), lettering((80, 300), "Fresh milk", 48)[0])
    run("collect_drawings.py", "--library", tmp_path / "library", "-o", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["blob.png"]
    assert cv2.imread(str(tmp_path / "out/blob.png"), cv2.IMREAD_UNCHANGED).shape == (320, 320, 4)


def test_hard_sets_keep_their_masks_on_the_letters(tmp_path, make_split, iou):
    run("hard_sets.py", make_split(tmp_path / "plain"), "-o", tmp_path / "hard")
    for name, shape in (("blurred", (64, 160)), ("small", (32, 80))):
        grey, mask = (
            cv2.imread(str(tmp_path / f"hard/{name}/{part}/Bank.png"), 0) for part in ("images", "masks")
        )
        assert grey.shape == shape
        assert iou(mask, grey < 138) > 0.85


def test_hard_sets_keep_ignored_pixels(tmp_path):
    labels = np.zeros((40, 40), np.uint8)
    labels[:4], labels[4:8] = 1, 255
    for part in ("images", "masks"):
        (tmp_path / part).mkdir()
        cv2.imwrite(str(tmp_path / part / "a.png"), labels)
    run("hard_sets.py", tmp_path, "-o", tmp_path / "hard")
    for name, expected in (("blurred", labels), ("small", labels[::2, ::2])):
        np.testing.assert_array_equal(cv2.imread(str(tmp_path / f"hard/{name}/masks/a.png"), 0), expected)


def test_hard_sets_shrink_polygons(tmp_path, make_split):
    plain = make_split(tmp_path / "plain", ["Bank"], outlined=["Bank"])
    run("hard_sets.py", plain, "-o", tmp_path / "hard")
    (before,), (after,) = (
        read_regions(root / "polygons/Bank.txt") for root in (plain, tmp_path / "hard/small")
    )
    np.testing.assert_allclose(after.points, before.points / 2, atol=0.01)


def test_the_maps_masks_lie_on_dark_ink_and_inside_their_boxes(tmp_path):
    run("draw_maps.py", "-o", tmp_path / "maps", "-n", "2")
    grey, mask = (
        cv2.imread(str(tmp_path / f"maps/with_masks/{part}/0.png"), 0) for part in ("images", "masks")
    )
    boxes = area_map(read_regions(tmp_path / "maps/with_polygons/polygons/0.txt"), mask.shape)
    assert grey[mask > 0].mean() < grey.mean() - 80
    assert boxes[mask > 0].mean() > 0.98 and boxes.mean() < 0.25
    assert [path.name for path in (tmp_path / "maps/test/images").iterdir()] == ["2.png"]


def test_colours_draw_a_word_that_the_model_misses(lettering, iou):
    rgb, truth = lettering((90, 200), "Hotel", 50, at=(30, 10))
    labels = np.full(truth.shape, 255, np.uint8)

    def blind(crop):
        return SimpleNamespace(logits=np.full(crop.shape[:2], -9, np.float32))

    label_words(blind, rgb, [make_region([28, 14, 184, 62])], labels)
    assert iou(labels == 1, truth) > 0.95
