"""The options of every command that runs a model on pictures."""

import argparse
from pathlib import Path


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--weights", type=Path, metavar="FILE", help="from `eaformer export` (default: the bundled weights)")
    add(
        "--detector", type=Path, metavar="FILE.onnx", help="a DBNet, such as PP-OCR's, to say where words are"
    )
    add("--device", help="such as cpu or cuda:1 (default: the best present)")
