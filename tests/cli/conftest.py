import numpy as np
import pytest
from PIL import Image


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
