"""The replaceable parts, each through its shipped config."""

import copy

import cv2
import numpy as np
import pytest
import torch

from eaformer.prediction.weights import BUNDLED_WEIGHTS, read_weights
from mmseg_eaformer import InputError, Predictor
from mmseg_eaformer.deploy.description import describe
from mmseg_eaformer.models import LearnedEdges, OnnxDBNet
from mmseg_eaformer.models.learned_edges import outline_labels


@pytest.fixture
def batch(make_batch, lettering):
    pictures = [lettering((64, 128), word, 36)[0][..., ::-1].copy() for word in ("Bank", "Exit")]
    return make_batch(*pictures)


def train(model, batch, steps):
    """The first and the last losses."""
    optimizer, history = torch.optim.AdamW(model.parameters(), lr=5e-3), []
    for _ in range(steps):
        optimizer.zero_grad()
        total, losses = model.parse_losses(
            model(**model.data_preprocessor(batch, training=True), mode="loss")
        )
        total.backward()
        assert all(own.grad is not None for own in model.parameters() if own.requires_grad)
        optimizer.step()
        history.append({name: value.item() for name, value in losses.items()})
    return history[0], history[-1]


def test_a_model_learns_beside_a_frozen_dbnet(build_model, batch, dbnet, monkeypatch):
    monkeypatch.setenv("EAFORMER_DETECTOR", str(dbnet))
    model = build_model("parts/dbnet_detector")
    first, last = train(model, batch, 12)
    assert "neck.loss_area" not in last
    assert last["loss"] < 0.6 * first["loss"]
    assert copy.deepcopy(model).eval().test_step(batch)[0].pred_sem_seg.shape == (64, 128)


def test_the_pretrained_detector_stays_the_bundled_one_while_the_model_learns(build_model, batch):
    model = build_model("eaformer_plus_textseg").train()
    first, last = train(model, batch, 12)
    assert "neck.loss_area" not in last
    assert last["loss"] < 0.6 * first["loss"]
    bundled = read_weights(BUNDLED_WEIGHTS).tensors
    for name, tensor in model.neck.detector.state_dict(prefix="neck.detector.").items():
        np.testing.assert_array_equal(tensor, bundled[name], name)


def test_the_pretrained_detector_keeps_the_edges_of_words_and_drops_a_faces(build_model, lettering, photo):
    rgb, _ = lettering((160, 384), "Open", 56, at=(16, 40))
    rgb[:, 224:] = cv2.resize(photo[60:360, 100:400, ::-1], (160, 160))
    model = build_model("parts/pretrained_detector").eval()
    inputs = model.data_preprocessor(dict(inputs=[torch.from_numpy(rgb).permute(2, 0, 1).flip(0)]))["inputs"]
    guidance = model.extract_feat(inputs).guidance
    kept, found = guidance.text_edges[0, 0], guidance.edges[0, 0]
    assert kept[:, :200].sum() > 0.9 * found[:, :200].sum() > 0
    assert kept[:, 240:].sum() < 0.05 * found[:, 240:].sum()


def test_without_edges_the_encoder_gets_the_area_map(build_model):
    model = build_model("ablations/pretrained_area_only").eval()
    guidance = model.extract_feat(torch.randn(1, 3, 32, 32), [(20, 32)]).guidance
    area = torch.nn.functional.interpolate(2 * guidance.area_logits, (32, 32), mode="bilinear").softmax(1)
    torch.testing.assert_close(guidance.text_edges[0, 0, :20], area[0, 1, :20])
    assert not guidance.text_edges[0, 0, 20:].any()


@pytest.mark.parametrize("mode", ["loss", "predict"])
def test_the_ceiling_gets_only_the_edges_of_labelled_words(build_model, make_batch, lettering, mode):
    rgb, truth = lettering((64, 192), "Bank", 36)
    word_edges = cv2.Canny(rgb, 100, 200) > 0
    rgb[20:40, 150:180] = 0
    model, fed = build_model("ablations/true_area"), []
    model.backbone.register_forward_pre_hook(lambda _, arguments: fed.append(arguments[1][0, 0].numpy()))
    batch = make_batch(rgb, masks=[truth.astype(np.uint8)])
    model(**model.data_preprocessor(batch, training=mode == "loss"), mode=mode)
    assert not fed[0][:, 140:].any()
    assert fed[0][word_edges].mean() > 0.9


def test_dbnet_covers_the_letters_and_little_else(dbnet, lettering):
    rgb, truth = lettering((203, 411), "Open daily", 40, at=(60, 70))
    words = OnnxDBNet(dbnet).dbnet.words(rgb)
    assert words[truth].mean() > 0.99
    assert words.sum() < 3 * np.prod(cv2.boundingRect(truth.view(np.uint8))[2:])


def test_weights_name_no_graph_so_prediction_asks_for_it(build_model, dbnet, lettering):
    assert describe(dict(type="OnnxDBNet", onnx_file="a.onnx")) == dict(type="OnnxDBNet")
    model, rgb = (
        build_model("parts/dbnet_detector", **{"neck.detector.onnx_file": None}),
        lettering((64, 96), "A", 40)[0],
    )
    with pytest.raises(InputError, match="--detector"):
        Predictor(model)(rgb)
    assert Predictor(model, detector=dbnet)(rgb).mask.shape == (64, 96)


def test_prediction_feeds_the_dbnet_as_training_did(build_model, dbnet, monkeypatch):
    settings = dict(onnx_file=None, mean=(10, 20, 30), std=(2, 4, 5), rgb=True)
    model = build_model("parts/dbnet_detector", **{f"neck.detector.{k}": v for k, v in settings.items()})
    predictor = Predictor(model, detector=dbnet)
    fed = []

    def record(session, outputs, inputs):
        fed.extend(inputs.values())
        return [np.zeros((1, 1, 64, 96), np.float32)]

    monkeypatch.setattr("onnxruntime.InferenceSession.run", record)
    predictor(np.full((64, 96, 3), (12, 28, 45), np.uint8))
    assert [batch[0, :, 0, 0].tolist() for batch in fed] == [[1, 2, 3]]


def test_other_files_are_not_taken_for_a_dbnet(dbnet, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(dbnet.read_bytes()[:5000])
    for path in (tmp_path / "cut.onnx", tmp_path / "absent.onnx", next(dbnet.parent.glob("*cls*.onnx"))):
        with pytest.raises(InputError, match=path.name):
            OnnxDBNet(path)


def test_a_backbone_of_mmdet_learns_as_the_detectors_body(build_model, batch):
    pytest.importorskip("mmdet")
    model = build_model("parts/mmdet_body", **{"neck.detector.body.init_cfg": None})
    assert type(model.neck.detector.body).__module__.startswith("mmdet.")
    first, last = train(model, batch, 12)
    assert last["neck.loss_area"] < 0.6 * first["neck.loss_area"]


def test_learned_edges_come_to_follow_the_outlines(build_model, batch, lettering, iou):
    model = build_model("parts/learned_edges")
    train(model, batch, 40)
    rgb, truth = lettering((64, 128), "Moon", 36)
    edges = model.neck.edge_operator(torch.from_numpy(rgb).permute(2, 0, 1).flip(0)[None])[0, 0] > 0.5
    assert (
        iou(edges.numpy(), cv2.morphologyEx(truth.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3)))) > 0.6
    )


def test_outlines_lie_on_both_sides_and_stop_at_ignored_pixels():
    labels = torch.tensor([0, 0, 0, 1, 1, 1, 1, 255, 0, 0]).view(1, 1, 1, -1)
    assert outline_labels(labels).flatten().tolist() == [0, 0, 1, 1, 0, 0, 255, 255, 255, 0]


def test_learned_edges_do_not_see_the_padding():
    operator, pixels = LearnedEdges().eval(), torch.randint(0, 256, (2, 3, 32, 32))
    pixels[1, :, :20, :25] = pixels[0, :, :20, :25]
    edges = operator(pixels, [(20, 25)] * 2)
    torch.testing.assert_close(edges[0], edges[1])
    assert edges[:, :, :20, :25].all() and edges.count_nonzero() == 2 * 20 * 25
