"""Living in someone else's program: forks, threads, and settings that are not ours."""

import os
import subprocess
import sys
import textwrap

import pytest

DRAW = """
import cv2, numpy as np
rgb = cv2.putText(np.full((300, 640, 3), 255, np.uint8), "Museum", (20, 180), 0, 4, (0, 0, 0), 12)
"""


def run(program):
    source = DRAW + textwrap.dedent(program)
    environment = os.environ | {"OMP_NUM_THREADS": "2"}  # a lone thread cannot hang
    del environment["ORT_DISABLE_TELEMETRY"]
    done = subprocess.run([sys.executable, "-c", source], env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("hidden", ["torch", "onnxruntime"])
def test_a_predictor_from_before_a_fork_works_in_the_child_which_can_then_exit(hidden):
    run(f"""
        import os, signal, sys
        sys.modules["{hidden}"] = None
        from eaformer import Predictor
        predictor = Predictor(device="cpu", threads=2)
        expected = predictor(rgb).mask
        if (child := os.fork()) == 0:
            signal.alarm(120)
            same = all(np.array_equal(p(rgb).mask, expected) for p in (predictor, Predictor(device="cpu")))
            del predictor
            sys.exit(0 if same else 3)
        assert expected.any() and os.waitpid(child, 0)[1] == 0
    """)


def test_building_in_threads_works_in_any_scope_and_changes_no_setting():
    run("""
        import sys, torch
        from concurrent.futures import ThreadPoolExecutor
        from mmengine import DefaultScope, Registry
        from PIL import Image
        from mmseg_eaformer import Predictor

        sys.modules["onnxruntime"] = None
        scope = DefaultScope.get_instance("theirs", scope_name="mmengine")

        def settings():
            return (
                DefaultScope.get_current_instance(), torch.get_num_threads(), torch.is_grad_enabled(),
                torch.get_rng_state().tolist(), torch.backends.cudnn.allow_tf32, cv2.getNumThreads(),
                Image.MAX_IMAGE_PIXELS,
            )

        before = settings()
        with ThreadPoolExecutor(3) as pool:
            masks = [pool.submit(lambda: Predictor(device="cpu", threads=1)(rgb).mask) for _ in range(3)]
            while not all(mask.done() for mask in masks):
                assert DefaultScope.get_current_instance() is scope
            assert pool.submit(torch.get_num_threads).result() == before[1]
        masks = [mask.result() for mask in masks] + [Predictor(device="cpu", threads=1)(rgb).mask]
        assert masks[0].any() and all(np.array_equal(mask, masks[0]) for mask in masks)
        assert settings() == before
    """)


def test_words_and_erasing_load_no_heavy_package():
    run("""
        import os, sys
        from eaformer import Predictor
        prediction = Predictor(device="cpu")(rgb)
        assert prediction.words and prediction.erase().min() > 200
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        assert not {"torch", "mmengine", "scipy", "matplotlib", "onnx"} & sys.modules.keys()
    """)
