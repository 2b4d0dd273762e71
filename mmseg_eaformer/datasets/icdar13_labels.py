"""ICDAR 2013's masks, which give each character a colour, and the text files that list those colours."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eaformer.files import find_files
from eaformer.labels.masks import IGNORE, TEXT, MaskFile
from eaformer.labels.reader import LabelReader

# A colour, a centre and a box, then the character in quotes. "#" comes first where it does not count.
_CHARACTER = re.compile(r'^\s*(#?)\s*(\d+)\s+(\d+)\s+(\d+)(?:\s+-?\d+){6}\s+"', re.MULTILINE)
_PACKING = np.array([1 << 16, 1 << 8, 1])  # red, green and blue as one number


@dataclass
class CharacterReader(LabelReader):
    """Ignores the colours that a mask's list marks with ``#`` or leaves out, as TexRNet does."""

    lists: dict[str, Path] = field(default_factory=dict)  # by lower-case file name

    def find_lists(self, folder: Path) -> None:
        self.lists = {path.name.lower(): path for path in find_files(folder, {".txt"})}

    def to_labels(self, mask: MaskFile, path: Path) -> np.ndarray:
        labels = super().to_labels(mask, path)
        if characters := self._characters(path):
            counted = [np.array(rgb, int) @ _PACKING for mark, *rgb in characters if not mark]
            text = labels == TEXT
            colours = mask.colours[text].reshape(-1, 1 if mask.is_grey else 3)
            labels[text] = np.where(np.isin((colours * _PACKING).sum(axis=1), counted), TEXT, IGNORE)
        return labels

    def _characters(self, mask: Path) -> list[tuple[str, str, str, str]]:
        """Other tasks' word lists have the same names, and give nothing."""
        stem = mask.stem.lower()
        for name in (f"{stem.removeprefix('gt_').removesuffix('_gt')}_gt.txt", f"{stem}.txt"):
            if name in self.lists:
                return _CHARACTER.findall(self.lists[name].read_text(encoding="utf-8-sig", errors="replace"))
        return []
