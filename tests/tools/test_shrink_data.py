import shutil

import cv2
import numpy as np
import pytest

from eaformer.synthesis.font_scan import BUNDLED_FONTS, scan_fonts
from mmseg_eaformer.datasets import TextFolderDataset

FONT = BUNDLED_FONTS / "DejaVuSans.ttf"


def test_a_shrunken_set_has_the_same_labels_and_nearly_the_same_pixels(tool, tmp_path, make_split):
    shrink, data = tool("shrink_data"), tmp_path / "data"
    make_split(data / "pages/train", ["Bank"])
    (data / "fonts").mkdir()
    for name, make in shrink.jobs_for(data).items():
        if name.parts[0] == "pages":
            shrink.write_atomically(tmp_path / "small" / name, make())
    loaders = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
    whole, small = (
        TextFolderDataset(tmp_path / f"{n}/pages", pipeline=loaders)[0] for n in ("data", "small")
    )
    assert small["img_path"].endswith(".webp")
    np.testing.assert_array_equal(small["gt_seg_map"], whole["gt_seg_map"])
    assert cv2.PSNR(small["img"], whole["img"]) > 30


@pytest.mark.skipif(shutil.which("hb-subset") is None, reason="needs HarfBuzz's hb-subset")
def test_a_subset_font_still_writes_every_character_and_icon(tool, tmp_path):
    facts, subset = scan_fonts([FONT])[FONT], tmp_path / "subset.ttf"
    subset.write_bytes(tool("shrink_data").subset_font(FONT, facts.icons))
    kept = scan_fonts([subset])[subset]
    assert (kept.family, kept.coverage, kept.icons) == (facts.family, facts.coverage, facts.icons)
    assert subset.stat().st_size < FONT.stat().st_size / 3
