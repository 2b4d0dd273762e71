import mmap
import platform
from pathlib import Path

import numpy as np
import pytest

from eaformer.prediction.scales import at_one_scale
from mmseg_eaformer.deploy.torch_backend import Logits


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators keep less")
def test_a_picture_of_many_tiles_gives_back_the_holes_in_the_heap():
    blocks = [b"x" * 100_000 for _ in range(3000)]
    blocks = blocks[::30]  # these pin the heap, as cached kernels do
    before = resident_megabytes()
    at_one_scale(lambda rgb: Logits(rgb[..., 0], rgb[..., 0]), np.zeros((16, 9000, 3), np.uint8), 1)
    assert resident_megabytes() < before - 200
