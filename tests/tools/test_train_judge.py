from types import SimpleNamespace

import numpy as np
import torch

from eaformer.prediction.judging import Opinion
from eaformer.prediction.network import Logits


def test_the_judge_is_shown_a_small_word_and_a_false_mark_from_close_by(tool):
    rgb, area = np.zeros((601, 801, 3), np.uint8), np.zeros((601, 801), np.uint8)
    strokes = np.full(area.shape, -5, np.float32)
    word, mark, too_large, unsure = (
        np.s_[100:110, 100:140],
        np.s_[400:410, 700:740],
        np.s_[200:500, 250:550],
        np.s_[560:570, 20:60],
    )
    for place in (word, mark, too_large, unsure):
        strokes[place] = 5
    area[word], area[unsure], rgb[word], rgb[mark] = 1, 255, (255, 0, 0), (0, 255, 0)
    hints = strokes[::2, ::2, None].copy()
    found = Logits(strokes, hints), Opinion(hints[..., 0], cell_area=10**2)
    view = tool("judge_training.views").Labelled(rgb, area)
    predictor = SimpleNamespace(unjudged_logits=lambda rgb: found)
    whole, *close = tool("judge_training.looks").looks_at(view, predictor, np.random.default_rng(0))
    np.testing.assert_array_equal(whole.ink, hints[..., 0] > 0)
    assert [look.shown.shape for look in close] == [(112, 112, 3)] * 2
    assert [look.shown[56, 56].tolist() for look in close] == [[255, 0, 0], [0, 255, 0]]
    assert [look.area[look.ink].tolist() for look in close] == [[1] * 100, [0] * 100]


def test_where_cells_look_alike_the_judge_follows_those_with_strokes(tool):
    training = tool("judge_training.head")
    labels = torch.zeros((1, 1, 8, 8), dtype=torch.uint8)
    labels[..., :2, :] = 1
    head = torch.nn.Sequential(torch.nn.Conv2d(1, 1, 1))
    example = training.Example(torch.zeros(1, 1, 8, 8), labels, inked=labels > 0)
    torch.nn.init.constant_(head[0].bias, -0.3)
    training.fit_head(head, [example], epochs=600)
    # A quarter of the cells is text, and so are all the inked ones: (1/4 + 1/2) / (1 + 1/2) of the weight.
    assert abs(head[0].bias.sigmoid().item() - 0.5) < 0.02
