"""Black on white, for OCR."""

import numpy as np


def bilevel(rgb: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """bool, true on ink."""
    return logits > 0
