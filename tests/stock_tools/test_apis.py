import cv2
import numpy as np
import pytest
from mmengine.analysis import get_model_complexity_info
from mmseg.apis import MMSegInferencer, inference_model, init_model

from eaformer.cli import main
from mmseg_eaformer import Predictor


def test_mmsegs_apis_and_an_exported_file_give_one_mask(project, checkpoint, tmp_path):
    config, picture = str(project / "sliver.py"), str(tmp_path / "unlabelled.png")
    image = cv2.imread(str(project / "data/textseg/image/4.jpg"))[:, :64] * np.array([1, 0.9, 0.7])
    cv2.imwrite(picture, image.astype(np.uint8))
    truth = cv2.imread(str(project / "data/textseg/semantic_label/4_maskfg.png"), 0)[:, :64] == 100

    model = init_model(config, str(checkpoint), device="cpu")
    mask = inference_model(model, picture).pred_sem_seg.data[0].numpy()
    assert model.dataset_meta["classes"] == ("background", "text")
    assert (mask == truth).mean() > 0.85
    np.testing.assert_array_equal(inference_model(model, cv2.imread(picture)).pred_sem_seg.data[0], mask)
    inferencer = MMSegInferencer(config, str(checkpoint), device="cpu")
    np.testing.assert_array_equal(inferencer(picture)["predictions"], mask)

    weights = str(tmp_path / "model.safetensors")
    assert main(["export", "--config", config, "--weights", str(checkpoint), "-o", weights]) == 0
    assert (Predictor(weights, "cpu", precision="fp32")(picture).mask // 255 != mask).mean() < 0.002


def test_mmengine_counts_operations_in_proportion_to_the_pixels(build_model):
    model = build_model("eaformer_folder").eval()
    small, large = (get_model_complexity_info(model, (3, 256, width))["flops"] for width in (256, 512))
    assert large / small == pytest.approx(2, abs=0.01)
    assert small > 1.8e9  # the detector's three ResNet stages alone
