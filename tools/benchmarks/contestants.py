"""The two models, and their inputs."""

from pathlib import Path

import cv2
import numpy as np
import torch
from mmengine import Config
from mmengine.logging import MMLogger
from mmengine.model import BaseModel, revert_sync_batchnorm
from mmengine.optim import OptimWrapper, build_optim_wrapper
from mmengine.registry import init_default_scope
from mmseg.datasets import PackSegInputs
from mmseg.registry import MODELS

from eaformer.images.pictures import find_pictures, read_picture
from mmseg_eaformer import config_path
from mmseg_eaformer.datasets import PackTextInputs
from mmseg_eaformer.models.backbone import ARCHS


def our_config(arch: str) -> Config:
    init_default_scope("mmseg")
    MMLogger.get_current_instance().setLevel("ERROR")
    config = Config.fromfile(config_path("eaformer_textseg" if arch == "b5" else f"eaformer_{arch}_textseg"))
    config.model.backbone.init_cfg = None
    return config


def stock_config(arch: str) -> Config:
    """SegFormer as mmseg's own configs build it, with our crop, windows and two classes."""
    config = our_config(arch)
    config.model = dict(
        type="EncoderDecoder",
        data_preprocessor=config.model.data_preprocessor,
        backbone=dict(
            type="MixVisionTransformer",
            embed_dims=ARCHS[arch][0],
            num_layers=ARCHS[arch][1],
            num_heads=[1, 2, 5, 8],
            drop_path_rate=0.1,
        ),
        decode_head=dict(
            type="SegformerHead",
            in_channels=config.model.decode_head.in_channels,
            in_index=[0, 1, 2, 3],
            channels=256,
            num_classes=2,
            out_channels=2,
            norm_cfg=dict(type="BN"),
        ),
        test_cfg=config.model.test_cfg,
    )
    del config.optim_wrapper["constructor"]
    return config


def build(config: Config, side: int, device: torch.device) -> BaseModel:
    config.model.data_preprocessor.size = (side, side)
    model = revert_sync_batchnorm(MODELS.build(config.model))
    model.init_weights()
    return model.to(device)


def optimiser(config: Config, model: BaseModel) -> OptimWrapper:
    return build_optim_wrapper(model, config.optim_wrapper)


def photo(folder: Path, turn: int, width: int, height: int) -> np.ndarray:
    paths = find_pictures(folder)
    return cv2.resize(
        cv2.cvtColor(read_picture(paths[turn % len(paths)]), cv2.COLOR_RGB2BGR), (width, height)
    )


def strokes(image: np.ndarray) -> np.ndarray:
    """Dark thin shapes. Timing needs labels as intricate as text, not true ones."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 30)


def batch(images: list[np.ndarray], labelled: bool = False) -> dict:
    packed = []
    for image in images:
        fields = dict(img=image, ori_shape=image.shape[:2], img_shape=image.shape[:2])
        packed.append(
            PackTextInputs()(fields | {"gt_seg_map": strokes(image)}) if labelled else PackSegInputs()(fields)
        )
    return {key: [sample[key] for sample in packed] for key in ("inputs", "data_samples")}
