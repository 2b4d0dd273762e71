import os
import subprocess
import sys

import pytest

COMPARE_WITH_FLOAT64 = """
import torch
from mmengine import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmseg.registry import MODELS
from mmseg_eaformer import config_path
from mmseg_eaformer.models import TextAreaDetector

init_default_scope("mmseg")
torch.manual_seed(0)
picture = torch.randn(2, 3, 128, 128).contiguous(memory_format=torch.channels_last)

def gradients(part, dtype):
    output = part.to(dtype)(picture.to(dtype))[-1][-1]
    return torch.autograd.grad(output.square().mean(), list(part.parameters()), materialize_grads=True)

config = Config.fromfile(config_path("eaformer_b0_textseg")).model
config.backbone = dict(type="ResNet", depth=18, stem_channels=4, base_channels=4)
config.decode_head.in_channels = [4, 8, 16, 32]
model = revert_sync_batchnorm(MODELS.build(config))
for part in model.backbone, TextAreaDetector(base_channels=4):
    part.eval()
    single, double = gradients(part, torch.float32), gradients(part, torch.float64)
    torch.testing.assert_close(single, double, check_dtype=False, rtol=1e-3, atol=1e-6)
"""


@pytest.mark.parametrize("instructions", ["AVX2", "DEFAULT"])
def test_a_backbone_and_a_detector_of_few_channels_get_right_gradients(instructions):
    """In a process of its own, since oneDNN chooses its instructions once."""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    subprocess.run([sys.executable, "-c", COMPARE_WITH_FLOAT64], env=environment, check=True, timeout=120)
