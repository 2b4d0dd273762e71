"""Drawing masks for `mim test --show-dir` and `browse_dataset`."""

from typing import Any

import numpy as np
from mmseg.registry import VISUALIZERS
from mmseg.visualization import SegLocalVisualizer


@VISUALIZERS.register_module()
class TextVisualizer(SegLocalVisualizer):
    """Without the class names that mmseg writes over the picture, which would hide its text."""

    def add_datasample(self, name: str, image: np.ndarray, *args: Any, **options: Any) -> None:
        # browse_dataset passes an array whose layout OpenCV refuses.
        super().add_datasample(name, np.ascontiguousarray(image), *args, **options | {"with_labels": False})
