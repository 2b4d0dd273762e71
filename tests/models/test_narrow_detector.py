import os
import subprocess
import sys

COMPARE_WITH_FLOAT64 = """
import torch
from mmengine.registry import init_default_scope
from mmseg_eaformer.models import TextAreaDetector

init_default_scope("mmseg")
torch.manual_seed(0)
detector, picture = TextAreaDetector(base_channels=4).eval(), torch.randn(2, 3, 128, 128)

def gradients(dtype):
    logits, _ = detector.to(dtype)(picture.to(dtype))
    return torch.autograd.grad(logits.square().mean(), list(detector.parameters()))

torch.testing.assert_close(gradients(torch.float32), gradients(torch.float64), check_dtype=False)
"""


def test_a_detector_of_four_channels_gets_right_gradients_with_avx2():
    """In a process of its own, since oneDNN chooses its instructions once."""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", COMPARE_WITH_FLOAT64], env=environment, check=True, timeout=120)
