import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from eaformer.errors import InputError
from eaformer.labels.regions import make_region
from eaformer.scoring.polygon_scores import PolygonCounts


@pytest.fixture
def run(tool, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["scoreboard.py", *map(str, arguments)])
        tool("scoreboard").main()
        return capsys.readouterr().out

    return run


@pytest.fixture
def bright_is_text(tool, monkeypatch):
    """A predictor whose answers can be worked out on paper. Its one word is the box round all text."""

    def predict(path):
        image = Image.open(path)
        left, top, right, bottom = image.getbbox() or (0, 0, 1, 1)
        word = SimpleNamespace(polygon=make_region([left, top, right - 1, bottom - 1]).points)
        return SimpleNamespace(mask=np.asarray(image), words=[word])

    monkeypatch.setattr(tool("scoreboard"), "Predictor", lambda *args, **options: predict)


def save(path, *boxes):
    image = Image.new("L", (100, 100))
    for box in boxes:
        image.paste(255, box)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def values(output):
    return {
        (report["set"], name): round(estimate["value"], 1)
        for report in json.loads(output)
        for name, estimate in report["measures"].items()
    }


@pytest.fixture
def data(tmp_path):
    save(tmp_path / "pages/val/images/a.png", (0, 0, 10, 10))
    save(tmp_path / "pages/val/masks/a.png", (0, 0, 10, 20))
    save(tmp_path / "pages/val/images/b.png", (0, 0, 10, 20))
    save(tmp_path / "pages/val/masks/b.png", (0, 0, 10, 20))
    save(tmp_path / "signs/val/images/a.png", (10, 10, 40, 20))
    save(tmp_path / "signs/val/images/b.png", (10, 10, 20, 20))
    save(tmp_path / "textless/val/images/a.png", (0, 0, 3, 1))
    for name, text in {
        "signs/val/polygons/a": "10,10,39,10,39,19,10,19,found\n10,60,39,60,39,69,10,69,missed",
        "signs/val/polygons/b": "60,60,90,60,90,90,60,90,missed",
        "textless/val/polygons/a": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    return tmp_path


def test_held_back_splits_get_the_scores_worked_out_on_paper(run, bright_is_text, data):
    assert values(run("--held-back", data, "--json")) == {
        ("pages/val", "fgIoU"): 75,
        ("signs/val", "pixel precision"): 75,
        ("signs/val", "word recall"): 33.3,
        ("signs/val", "word F-score"): 40,
        ("textless/val", "pictures marked"): 100,
    }


def test_a_picture_is_marked_above_one_pixel_in_5000(run, bright_is_text, tmp_path):
    for pixels in range(4):
        save(tmp_path / f"plain/images/{pixels}.png", (0, 0, pixels, 1))
    assert values(run(tmp_path / "plain", "--json")) == {("plain", "pictures marked"): 25}


def test_cases_give_their_worst_iou_and_lead_the_sheet(run, bright_is_text, tmp_path):
    for name, height in {"a": 40, "b": 10}.items():
        save(tmp_path / f"cases/{name}.input.png", (0, 0, 40, height))
        save(tmp_path / f"cases/{name}.truth.png", (0, 0, 40, 40))
    assert run(tmp_path / "cases", "--sheets", tmp_path / "sheets").splitlines()[2:] == [
        "| cases | 2 | mean IoU | 62.5 | 25.0 to 100.0 |",
        "| cases | 2 | worst IoU | 25.0 |  |",
    ]
    sheet = Image.open(tmp_path / "sheets/cases.png")
    assert [sheet.getpixel((x, 150)) for x in (100, 580)] == [(48, 144, 255), (255, 255, 255)]


def test_sets_and_pictures_can_be_chosen(run, bright_is_text, data):
    output = run("--held-back", data, "--only", "pages", "--limit", "1", "--json")
    assert values(output) == {("pages/val", "fgIoU"): 50}
    with pytest.raises(InputError, match="No set is named page"):
        run("--held-back", data, "--only", "page")


def test_a_missing_label_is_an_error(run, data):
    (data / "pages/val/masks/a.png").unlink()
    with pytest.raises(InputError, match=r"a\.png has no label"):
        run(data / "pages/val")


def test_the_bundled_weights_are_scored(run, make_split, tmp_path):
    assert values(run(make_split(tmp_path / "print", words=("Bank",)), "--json"))["print", "fgIoU"] > 70


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([(0, 0, 9, 9)], (1, 1, 1)),  # IoU 0.5
        ([(0, 0, 8, 9)], (1, 1, 0)),  # IoU 0.45
        ([(0, 0, 19, 9), (0, 0, 18, 9)], (2, 1, 1)),  # a word is found only once
        ([(46, 0, 55, 9)], (0, 1, 0)),  # 60% in the illegible region
        ([(44, 0, 53, 9)], (1, 1, 0)),  # 40% in it
    ],
)
def test_words_are_matched_as_icdar_does(tool, boxes, expected):
    regions = [make_region([0, 0, 19, 9]), make_region([50, 0, 99, 9], "###")]
    found = tool("scoreboards.word_matching").match_words([make_region(box).points for box in boxes], regions)
    assert (found.predicted, found.labelled, found.matched) == expected


def test_the_interval_of_a_share_is_the_binomial_one(tool):
    measures = tool("scoreboards.measures")
    results = [measures.Result("", 1, PolygonCounts(int(index < 80), 0, 0, 0)) for index in range(400)]
    estimate = measures.estimate_all("textless", results)["pictures marked"]
    margin = 1.96 * 100 * (0.2 * 0.8 / 400) ** 0.5
    assert estimate.interval == pytest.approx((20 - margin, 20 + margin), abs=0.5)
