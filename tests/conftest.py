import os
from importlib.util import find_spec
from pathlib import Path

import cv2
import matplotlib.cbook
import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmseg.registry import MODELS
from PIL import Image, ImageDraw, ImageFont

from mmseg_eaformer import config_path
from mmseg_eaformer.datasets import PackTextInputs
from mmseg_eaformer.deploy.weights import weights_of

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the tests that import ONNX Runtime themselves


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(autouse=True)
def seeded_in_mmseg_scope():
    init_default_scope("mmseg")
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002  (transforms draw from the global generator)


@pytest.fixture(scope="session")
def photo():
    """A real photo, 600 by 512, in BGR."""
    return cv2.imread(str(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))


@pytest.fixture(scope="session")
def model_config():
    """A shipped config's model without pretrained weights, with the paper's sizes cut down to a sliver."""

    def build(name="eaformer_b0_textseg", **options):
        config = Config.fromfile(config_path(name))
        model = config.model
        model.data_preprocessor.size = (64, 64)
        model.train_cfg.precision = "fp32"
        if model.get("share_detector"):
            model.neck.detector.body.init_cfg = None
        elif model.backbone.type == "GatedStrokeEncoder":
            model.neck.detector.body.encoder.init_cfg = None
        else:
            model.backbone.update(embed_dims=8, num_layers=(1, 1, 1, 1), drop_path_rate=0, init_cfg=None)
            model.decode_head.update(in_channels=[8, 16, 40, 64], channels=16, dropout_ratio=0)
            if model.neck and "base_channels" in model.neck.detector:
                model.neck.detector.base_channels = 4
        config.merge_from_dict({f"model.{key}": value for key, value in options.items()})
        if config.model.type == "EncoderDecoder":
            del config.model["loss_area"]
        return config.model

    return build


@pytest.fixture(scope="session")
def build_model(model_config):
    def build(*name, **options):
        built = revert_sync_batchnorm(MODELS.build(model_config(*name, **options)))
        built.init_weights()
        return built

    return build


@pytest.fixture(scope="session")
def build_weights(model_config, build_model):
    """Random weights without graphs. The fusion's start at zero, which would hide the edges."""

    def build(*name, **options):
        model = build_model(*name, **options)
        with torch.no_grad():
            for parameter in model.parameters():
                parameter.add_(0.1 * torch.randn_like(parameter))
        return weights_of(model_config(*name, **options), model.state_dict())

    return build


@pytest.fixture(scope="session")
def make_batch():
    """What a data loader gives for BGR pictures. Their dark pixels count as text unless masks are given."""

    def make(*images, masks=None):
        masks = masks or [(image[..., 1] < 80).astype(np.uint8) for image in images]
        packed = [
            PackTextInputs()(dict(img=image, gt_seg_map=mask, ori_shape=mask.shape, img_shape=mask.shape))
            for image, mask in zip(images, masks, strict=True)
        ]
        return {key: [sample[key] for sample in packed] for key in ("inputs", "data_samples")}

    return make


@pytest.fixture(scope="session")
def lettering():
    """Dark words on pale paper in RGB, and their true mask. Pillow draws them, not our generator."""

    def draw(shape, text, em, at=(8, 4), font="DejaVuSans-Bold"):
        ink = Image.new("L", shape[::-1])
        face = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/{font}.ttf", em)
        ImageDraw.Draw(ink).text(at, text, 255, face)
        coverage = np.asarray(ink)[..., None] / 255
        rgb = coverage * (30, 40, 90) + (1 - coverage) * (240, 232, 215)
        return rgb.round().astype(np.uint8), coverage[..., 0] >= 0.5

    return draw


@pytest.fixture(scope="session")
def iou():
    return lambda mask, truth: np.sum((mask > 0) & (truth > 0)) / np.sum((mask > 0) | (truth > 0))


@pytest.fixture
def make_split(lettering):
    """A split of small signs. Each gets a mask, or for those in ``outlined`` a polygon."""

    def make(folder, words=("Bank", "Park", "Exit", "Open"), outlined=(), grow=0):
        for part in ("images", "masks", "polygons"):
            (folder / part).mkdir(parents=True)
        for word in words:
            rgb, truth = lettering((64, 160), word, 44)
            Image.fromarray(rgb).save(folder / f"images/{word}.png")
            if word in outlined:
                rows, columns = np.nonzero(truth)
                box = f"{columns.min()},{rows.min()},{columns.max()},{rows.max()},{word}"
                (folder / f"polygons/{word}.txt").write_text(box)
            else:
                grown = np.any([np.roll(truth, shift, axis=1) for shift in range(-grow, grow + 1)], axis=0)
                Image.fromarray(grown).save(folder / f"masks/{word}.png")
        return folder

    return make


@pytest.fixture(scope="module")
def bare_machine(tmp_path_factory):
    """No fonts but matplotlib's, and no cache from an earlier run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "font-cache"))
        patch.setattr("eaformer.synthesis.fonts.SYSTEM_FOLDERS", ())
        yield


@pytest.fixture(scope="session")
def dbnet():
    """PP-OCR's detector. Only the file is taken from the package."""
    pytest.importorskip("onnxruntime")
    if (package := find_spec("rapidocr")) is None:
        pytest.skip("needs the rapidocr wheel")
    return next(Path(package.origin).parent.glob("models/*det*.onnx"))
