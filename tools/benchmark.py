"""Time stock SegFormer and the whole EAFormer side by side, on real pictures, on the CPU or a GPU.

    python tools/benchmark.py PICTURES [--archs b0 b5] [--device cuda] [--rows inference training ...]

The contestants take turns, so that a busy machine slows them alike. Output is Markdown.
"""

import argparse
import platform
from pathlib import Path

import torch
from benchmarks import agreement, commands, everyday, networks

from eaformer.images.pictures import find_pictures

ROWS = {
    "inference": networks.inference,
    "training": networks.training,
    "memory": networks.memory,
    "agreement": agreement.agreement,
    "edges": agreement.edges,
    "loading": everyday.loading,
    "sliding": everyday.sliding,
    "metric": everyday.metric,
    "folder": commands.folder,
    "shapes": commands.shapes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pictures", type=Path, help="a folder of photos")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--archs", nargs="+", choices=[f"b{size}" for size in range(6)], default=["b0", "b5"])
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu", type=torch.device)
    parser.add_argument("--repeats", type=int, default=5, help="timed turns, after one to warm up")
    parser.add_argument(
        "--side", type=int, default=1024, help="the large pictures' side; small ones are half"
    )
    parser.add_argument("--fit-steps", type=int, default=150, help="training before the row 'agreement'")
    parser.add_argument(
        "--peer",
        help="for the rows 'folder' and 'shapes': a command with {pictures} and {out}",
    )
    args = parser.parse_args()
    if not args.pictures.is_dir() or not find_pictures(args.pictures):
        parser.error(f"{args.pictures} is not a folder with pictures")

    on_gpu = args.device.type == "cuda"
    hardware = torch.cuda.get_device_name(args.device) if on_gpu else platform.machine()
    print(f"{hardware}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print("| Work | Contestant | Median | Range | Against the first |\n|---|---|---|---|---|")
    for row in args.rows:
        ROWS[row](args)


if __name__ == "__main__":
    main()
