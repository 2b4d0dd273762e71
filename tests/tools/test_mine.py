import cv2
import numpy as np
import pytest

from eaformer.labels.regions import area_map, make_region
from eaformer.prediction.network import Logits


def test_misses_and_marks_apart_from_words_are_errors_but_punctuation_is_not(tool):
    strokes, hints = np.full((200, 900), -5, np.float32), np.full((100, 450, 1), -5, np.float32)
    for left in (20, 300, 700):
        strokes[50:80, left : left + 60] = 5
    strokes[70:80, 96:106], hints[24:42, 8:56] = 5, 5  # a full stop, in the first word's area
    found, missed = make_region([18, 48, 82, 82]), make_region([500, 120, 560, 140])
    regions = [found, missed, make_region([298, 48, 362, 82], ignored=True)]
    assert tool("mining.errors").missed_words(regions, Logits(strokes, hints)) == [missed]
    (mark,) = tool("mining.errors").false_marks(regions, Logits(strokes, hints))
    assert mark.points[::2].tolist() == [[700, 50], [759, 79]]


@pytest.mark.parametrize("box", [(500, 120, 560, 140), (2, 2, 40, 20), (300, 200, 880, 480)])
def test_a_crops_polygons_stay_on_their_pixels(tool, iou, box):
    rgb = cv2.rectangle(np.zeros((500, 900, 3), np.uint8), box[:2], box[2:], (255, 255, 255), -1)
    word, far = make_region(box), make_region([880, 0, 899, 3], ignored=True)
    ((crop, regions),) = tool("mining.errors").crops_round([word, word], rgb, [word, far])
    assert iou(area_map(regions, crop.shape[:2]) == 1, crop[..., 0] > 127) > 0.95


def test_a_photo_with_a_word_on_it_is_no_background(tool, tmp_path, make_split, photo):
    split = tmp_path / "objects/train"
    make_split(split, ["Bank", "Exit"], outlined=["Bank", "Exit"])
    for name in ("Bank", "Exit"):
        cv2.imwrite(str(split / f"images/{name}.png"), photo[:300, :300])
    (split / "polygons/Exit.txt").write_text("")
    (tmp_path / "backgrounds").mkdir()
    tool("mine").gather_backgrounds(tmp_path, tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["Exit.png"]
