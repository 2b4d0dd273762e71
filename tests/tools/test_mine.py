import cv2
import numpy as np
import pytest

from eaformer import Predictor
from eaformer.labels.regions import area_map, make_region


@pytest.fixture
def sighting(tool):
    """Three marks: a labelled word, a mark that the judge believes, and one that it rejects."""
    strokes, belief = np.full((2, 200, 900), -5, np.float32)
    for left, verdict in ((20, 3), (300, 3), (700, -3)):
        strokes[50:80, left : left + 60], belief[50:80, left : left + 60] = 5, verdict
    return tool("mining.sightings").Sighting(strokes, strokes, strokes > 0, belief, belief)


FOUND, MISSED = make_region([18, 48, 82, 82]), make_region([500, 120, 560, 140])


def test_misses_and_rejected_marks_are_errors_and_unlabelled_text_is_ignored(tool, sighting):
    errors = tool("mining.errors")
    assert errors.missed_words([FOUND, MISSED], sighting) == [MISSED]
    regions = errors.with_unlabelled_text_ignored([FOUND], sighting)
    assert area_map(regions, (200, 900))[65, [50, 330, 730]].tolist() == [1, 255, 0]
    (mark,) = errors.false_marks(regions, sighting)
    np.testing.assert_allclose(mark.points.mean(axis=0), (729.5, 64.5), atol=1)


@pytest.mark.parametrize("box", [(500, 120, 560, 140), (2, 2, 40, 20), (300, 200, 880, 480)])
def test_a_crops_polygons_stay_on_their_pixels(tool, iou, box):
    rgb = cv2.rectangle(np.zeros((500, 900, 3), np.uint8), box[:2], box[2:], (255, 255, 255), -1)
    word, far = make_region(box), make_region([880, 0, 899, 3], ignored=True)
    ((crop, regions),) = tool("mining.errors").crops_round([word, word], rgb, [word, far])
    assert iou(area_map(regions, crop.shape[:2]) == 1, crop[..., 0] > 127) > 0.95


def test_a_photo_with_a_word_on_it_is_no_background(tool, photo):
    sightings, predictor = tool("mining.sightings"), Predictor()
    face = np.ascontiguousarray(photo[140:330, 150:370, ::-1])
    assert sightings.is_textless(sightings.look(predictor, face))
    cv2.putText(face, "HELLO", (30, 170), 0, 1.5, (255, 255, 255), 4)
    assert not sightings.is_textless(sightings.look(predictor, face))
