import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

TOOLS = Path(__file__).parents[2] / "tools"


def run(script, *arguments):
    done = subprocess.run([sys.executable, TOOLS / script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_benchmark_prints_a_row_for_each_contestant(tmp_path, photo):
    cv2.imwrite(str(tmp_path / "photo.jpg"), photo)
    options = "--archs b0 --side 128 --repeats 1 --rows inference training loading metric"
    table = run("benchmark.py", tmp_path, *options.split())
    assert table.count("| SegFormer fp32 |") == table.count("| EAFormer fp32 |") == 3
    assert "Ours, with area targets" in table
    assert "TextSegMetric" in table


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
