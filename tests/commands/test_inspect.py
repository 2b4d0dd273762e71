import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from eaformer.cli import main
from mmseg_eaformer import Predictor
from mmseg_eaformer.inspection import cluster_features, inspect_steps


def test_the_panels_show_the_models_steps(lettering, photo, iou):
    rgb, truth = lettering((300, 330), "Museum", 50)
    rgb[100:] = photo[100:300, 100:430, ::-1]
    panels = inspect_steps(Predictor(device="cpu"), rgb, 3)
    np.testing.assert_array_equal(panels["All edges"] * 255, cv2.Canny(rgb[..., ::-1].copy(), 100, 200))
    assert panels["Text area"][truth].mean() > 0.8
    kept = panels["Text edges"].sum(axis=1), panels["All edges"].sum(axis=1)
    assert kept[0][:90].sum() > 0.8 * kept[1][:90].sum() and kept[0][100:].sum() < 0.1 * kept[1][100:].sum()
    assert iou(panels["Mask"], truth) > 0.85
    assert [panel.shape[:2] for panel in panels.values()][5:] == [(150, 165)]


def test_a_model_without_edges_has_no_panels_for_them(build_model, photo):
    panels = inspect_steps(Predictor(build_model("ablations/neither")), photo[:60, :90], 3)
    assert list(panels)[1] == "Mask"
    assert [panel.shape[:2] for panel in panels.values()][2:] == [(15, 23), (8, 12), (4, 6), (2, 3)]


def test_clusters_are_numbered_by_size():
    regions = torch.tensor([2, 0, 0, 0, 1, 1]).repeat(4, 1)
    features = torch.eye(3)[regions].permute(2, 0, 1) + 0.01 * torch.randn(3, 4, 6)
    np.testing.assert_array_equal(cluster_features(features, 3), regions)


@pytest.mark.parametrize("shape", [(1, 1), (40, 3000)])
def test_the_command_draws_any_picture_and_overwrites_none(tmp_path, shape):
    picture, figure = str(tmp_path / "a.png"), str(tmp_path / "figure.png")
    Image.new("RGB", shape[::-1], "red").save(picture)
    assert main(["inspect", picture, "-o", figure]) == 0
    assert Image.open(figure).width > 1500
    assert main(["inspect", picture, "-o", picture]) == main(["inspect", figure, "-o", picture]) == 1
    assert main(["inspect", picture, "-o", picture, "--overwrite"]) == 1
    assert Image.open(picture).size == shape[::-1]


def test_the_command_replaces_only_its_own_figure_of_the_same_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mmseg_eaformer.commands.inspect.draw_panels", lambda panels: panels["Picture"])
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(f"{colour}.png")
    for options, status, shown in [
        ("red.png", 0, (255, 0, 0)),
        ("red.png --clusters 2", 0, (255, 0, 0)),
        ("blue.png", 1, (255, 0, 0)),
        ("blue.png --overwrite", 0, (0, 0, 255)),
    ]:
        assert main(["inspect", "-o", "figure.png", *options.split()]) == status
        assert Image.open("figure.png").getpixel((0, 0)) == shown
