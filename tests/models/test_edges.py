import cv2
import numpy as np
import pytest
import torch

from mmseg_eaformer.datasets import PackTextInputs
from mmseg_eaformer.models import CannyEdges
from mmseg_eaformer.models.canny import tensor_canny


def planes(image):
    return torch.from_numpy(image).permute(2, 0, 1)[None].float()


def record_guidance(model):
    seen = []
    model.neck.register_forward_hook(lambda module, inputs, guidance: seen.append(guidance))
    return seen


def without_edges(batch):
    """As mmseg's own PackSegInputs leaves it."""
    for sample in batch["data_samples"]:
        del sample.canny_edges
    return batch


def train_once(model, batch):
    model.eval()  # batch norms refuse to train on one tiny picture
    return model(**model.data_preprocessor(batch, training=True), mode="loss")


@pytest.mark.parametrize("packing", [lambda batch: batch, without_edges], ids=["packed", "not packed"])
@pytest.mark.parametrize(
    "preprocessor",
    [{}, dict(mean=[10, 200, 90], std=[1, 255, 30], bgr_to_rgb=False), dict(mean=None, std=None)],
)
def test_edges_are_opencvs_of_the_original_picture(build_model, make_batch, photo, preprocessor, packing):
    model = build_model(data_preprocessor=preprocessor).eval()
    seen = record_guidance(model)
    picture = photo[100:301, 150:367]
    model.test_step(packing(make_batch(picture)))
    edges = seen[0].edges[0, 0].numpy()
    np.testing.assert_array_equal(edges[:201, :217] * 255, cv2.Canny(picture, 100, 200))
    assert edges.sum() == edges[:201, :217].sum() > 1000


@pytest.mark.parametrize("packing", [lambda batch: batch, without_edges], ids=["packed", "not packed"])
def test_the_border_with_the_padding_is_no_edge_in_training(build_model, make_batch, packing):
    model = build_model()
    seen = record_guidance(model)
    batch = make_batch(np.full((40, 50, 3), 255, np.uint8), np.zeros((64, 30, 3), np.uint8))
    train_once(model, packing(batch))
    assert seen[0].edges.shape == (2, 1, 64, 64)
    assert not seen[0].edges.any()


def test_the_model_finds_no_edges_that_the_workers_have_found(build_model, photo, monkeypatch):
    picture, mask = photo[200:290, 200:300], np.zeros((90, 100), np.uint8)
    packed = PackTextInputs(canny=[30, 60])(dict(img=picture, gt_seg_map=mask, ori_shape=mask.shape))
    batch = {key: [value] for key, value in packed.items()}
    expected = cv2.Canny(picture, 30, 60) / 255
    model = build_model(
        neck=dict(edge_operator=dict(low=30, high=60)), test_cfg=dict(crop_size=(64, 64), stride=(48, 48))
    )
    seen = record_guidance(model)
    monkeypatch.delattr(cv2, "Canny")
    monkeypatch.delattr("mmseg_eaformer.models.canny.tensor_canny")
    train_once(model, batch)
    model.eval().test_step(batch)
    np.testing.assert_array_equal(seen[0].edges[0, 0, :90, :100], expected)
    np.testing.assert_array_equal(seen[-1].edges[0, 0], expected[26:, 36:])  # the last window


def test_other_thresholds_than_the_pipelines_hold(build_model, make_batch, photo):
    model, picture = build_model(neck=dict(edge_operator=dict(low=30, high=60))), photo[200:264, 200:264]
    seen = record_guidance(model)
    with pytest.warns(UserWarning, match=r"PackTextInputs canny=\(30, 60\)"):
        train_once(model, make_batch(picture))
    np.testing.assert_array_equal(seen[0].edges[0, 0] * 255, cv2.Canny(picture, 30, 60))


def test_another_operator_is_not_replaced_by_the_pipelines_edges(build_model, make_batch, photo):
    class Everywhere(CannyEdges):
        def forward(self, pixels, sizes=None):
            return torch.ones_like(pixels[:, :1], dtype=torch.float32)

    model = build_model()
    model.neck.edge_operator, seen = Everywhere(), record_guidance(model)
    train_once(model, make_batch(photo[:64, :64]))
    assert seen[0].edges.all()


def test_edges_and_areas_follow_a_batch_augmentation(build_model, make_batch, photo):
    def mirror(inputs, samples):
        for sample in samples:
            sample.gt_sem_seg.data = sample.gt_sem_seg.data.flip(-1)
        return inputs.flip(-1), samples

    model, picture, mask = build_model(), photo[200:264, 200:264], np.zeros((64, 64), np.uint8)
    mask[10:30, 5:25] = 1
    expected = train_once(model, make_batch(np.fliplr(picture), masks=[np.fliplr(mask).copy()]))
    model.data_preprocessor.batch_augments, seen = mirror, record_guidance(model)
    torch.testing.assert_close(train_once(model, make_batch(picture, masks=[mask])), expected)
    np.testing.assert_array_equal(seen[0].edges[0, 0] * 255, cv2.Canny(np.fliplr(picture), 100, 200))


def test_tensor_form_follows_a_weak_edge_for_thousands_of_pixels():
    picture = np.zeros((40, 3000, 3), np.uint8)
    wave = (20 + 10 * np.sin(np.arange(3000) / 20)).astype(int)
    picture[np.arange(40)[:, None] > wave] = 35
    picture[:, :10] *= 4  # the only strong part
    expected = cv2.Canny(picture, 100, 200)
    assert expected[:, -1].any()
    np.testing.assert_array_equal(tensor_canny(planes(picture), 100, 200, 8)[0, 0] * 255, expected)


def test_an_exported_program_computes_edges_at_any_size(photo):
    if not hasattr(torch.export, "Dim"):
        pytest.skip("this torch exports by tracing")
    sides = {axis: torch.export.Dim(f"side{axis}", min=8, max=4096) for axis in (2, 3)}
    example = planes(photo[:32, :48]).contiguous()
    program = torch.export.export(CannyEdges(), (example,), dynamic_shapes=(sides,)).module()
    crop = photo[200:250, 200:270].copy()
    np.testing.assert_array_equal(program(planes(crop))[0, 0] * 255, cv2.Canny(crop, 100, 200))


def test_text_edges_are_soft_argmax_times_edges(build_model, make_batch, photo):
    model = build_model().eval()
    seen = record_guidance(model)
    model.test_step(make_batch(photo[200:264, 200:296]))
    area = torch.nn.functional.interpolate(seen[0].area_logits, (64, 96), mode="bilinear")
    class_numbers = torch.tensor([0.0, 1.0])[:, None, None]
    soft_argmax = ((model.neck.beta * area).softmax(1) * class_numbers).sum(1, keepdim=True)
    torch.testing.assert_close(seen[0].text_edges, soft_argmax * seen[0].edges)


@pytest.mark.parametrize("seed", range(5))
def test_tensor_form_is_exact_given_enough_steps_and_ignores_padding(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(8, 40, 2).tolist()
    canvas = cv2.GaussianBlur(random.integers(0, 256, (40, 40, 3), np.uint8), (0, 0), 0.8)
    expected = np.zeros((40, 40))
    expected[:height, :width] = cv2.Canny(canvas[:height, :width].copy(), 100, 200) / 255
    np.testing.assert_array_equal(
        tensor_canny(planes(canvas), 100, 200, 12, [(height, width)])[0, 0], expected
    )


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensor_form_matches_opencv_on_a_photo(photo, device):
    ours = tensor_canny(planes(photo).to(device), 100, 200, CannyEdges().steps)[0, 0].cpu().numpy() > 0
    reference = cv2.Canny(photo, 100, 200) > 0
    assert (ours & reference).sum() / (ours | reference).sum() >= 0.999


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this torch has no tracer")
def test_a_trace_computes_edges_and_does_not_remember_them(photo):
    traced = torch.jit.trace(CannyEdges(), torch.zeros(1, 3, 32, 32), check_trace=False)
    crop = photo[200:250, 200:270].copy()
    np.testing.assert_array_equal(traced(planes(crop))[0, 0] * 255, cv2.Canny(crop, 100, 200))
