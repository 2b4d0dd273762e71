import cv2
import numpy as np
import pytest
import torch

from mmseg_eaformer.models import CannyEdges
from mmseg_eaformer.models.canny import tensor_canny


def planes(image):
    return torch.from_numpy(image).permute(2, 0, 1)[None].float()


def record_guidance(model):
    seen = []
    model.neck.register_forward_hook(lambda module, inputs, guidance: seen.append(guidance))
    return seen


@pytest.mark.parametrize(
    "preprocessor",
    [{}, dict(mean=[10, 200, 90], std=[1, 255, 30], bgr_to_rgb=False), dict(mean=None, std=None)],
)
def test_edges_are_opencvs_of_the_original_picture(build_model, make_batch, photo, preprocessor):
    model = build_model(data_preprocessor=preprocessor).eval()
    seen = record_guidance(model)
    picture = photo[100:301, 150:367]
    model.test_step(make_batch(picture))
    edges = seen[0].edges[0, 0].numpy()
    np.testing.assert_array_equal(edges[:201, :217] * 255, cv2.Canny(picture, 100, 200))
    assert edges.sum() == edges[:201, :217].sum() > 1000


def test_the_border_with_the_padding_is_no_edge_in_training(build_model, make_batch):
    model = build_model()
    seen = record_guidance(model)
    batch = make_batch(np.full((40, 50, 3), 255, np.uint8), np.zeros((64, 30, 3), np.uint8))
    model(**model.data_preprocessor(batch, training=True), mode="loss")
    assert seen[0].edges.shape == (2, 1, 64, 64)
    assert not seen[0].edges.any()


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
        tensor_canny(planes(canvas), 100, 200, 300, [(height, width)])[0, 0], expected
    )


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensor_form_matches_opencv_on_a_photo(photo, device):
    ours = tensor_canny(planes(photo).to(device), 100, 200, CannyEdges().steps)[0, 0].cpu().numpy() > 0
    reference = cv2.Canny(photo, 100, 200) > 0
    assert (ours & reference).sum() / (ours | reference).sum() >= 0.98


def test_a_trace_computes_edges_and_does_not_remember_them(photo):
    traced = torch.jit.trace(CannyEdges(), torch.zeros(1, 3, 32, 32), check_trace=False)
    crop = photo[200:250, 200:270].copy()
    np.testing.assert_array_equal(traced(planes(crop))[0, 0] * 255, cv2.Canny(crop, 100, 200))
