"""Whole processes of ``eaformer predict`` beside a peer's, on pictures of the shapes that users have."""

import os
import shlex
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from eaformer.images.pictures import find_pictures

from .contestants import photo
from .measuring import race, report

_THUMBNAILS = 2000
_FROM_PYTHON = """
import sys, cv2, pathlib
from eaformer import Predictor
predictor = Predictor(device=sys.argv[3])
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    cv2.imwrite(f"{sys.argv[2]}/{path.stem}.png", predictor(path).mask)
"""


def _print(height: int, width: int) -> np.ndarray:
    """A page full of lines, like 10-point type at 300 dpi."""
    page, line = np.full((height, width, 3), 245, np.uint8), "The quick brown fox jumps over the lazy dog. "
    for baseline in range(250, height - 200, 54):
        cv2.putText(page, line * (width // 500), (200, baseline), 0, 1.1, (30, 30, 30), 2, cv2.LINE_AA)
    return page


def _workloads(pictures: Path, side: int) -> dict[str, Callable[[], Iterator[np.ndarray]]]:
    def one(width: float, height: float) -> Iterator[np.ndarray]:
        yield photo(pictures, 0, round(width * side), round(height * side))

    def strip() -> Iterator[np.ndarray]:
        yield np.vstack([photo(pictures, index, side * 3 // 4, side) for index in range(12)])

    def thumbnails() -> Iterator[np.ndarray]:
        some = [photo(pictures, index, 128, 96) for index in range(50)]
        return (some[index % len(some)] for index in range(_THUMBNAILS * side**2 // 1024**2))

    return {
        "One photo": partial(one, 1, 0.75),
        "A phone photo of 12 megapixels": partial(one, 4, 3),
        "A page at 300 dpi": lambda: iter([_print(3508 * side // 1024, 2480 * side // 1024)]),
        "A tall strip": strip,
        "Thumbnails": thumbnails,
    }


def _run(command: str, pictures: Path, turn: int = 0) -> float:
    """Returns the process's peak memory in megabytes."""
    with TemporaryDirectory() as out:
        words = [w.replace("{pictures}", str(pictures)).replace("{out}", out) for w in shlex.split(command)]
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return usage.ru_maxrss / 1024


def _race(title: str, commands: dict[str, str], pictures: Path, repeats: int) -> None:
    race(title, {name: partial(_run, command, pictures) for name, command in commands.items()}, repeats)


def _commands(args: Namespace) -> dict[str, str]:
    python, ends = shlex.quote(sys.executable), f"{{pictures}} {{out}} {args.device}"
    return ({"Peer": args.peer} if args.peer else {}) | {
        "eaformer predict": f"{python} -m eaformer predict {{pictures}} -o {{out}} --device {args.device}",
        "Predictor in a loop": f"{python} -c {shlex.quote(_FROM_PYTHON)} {ends}",
    }


def folder(args: Namespace) -> None:
    commands = _commands(args)
    for options in ("--erase", "--words --erase"):
        commands[f"With {options}"] = f"{commands['eaformer predict']} {options}"
    _race(f"The folder of {len(find_pictures(args.pictures))} photos", commands, args.pictures, args.repeats)


def shapes(args: Namespace) -> None:
    commands = _commands(args)
    with TemporaryDirectory() as scratch:
        pictures = Path(scratch, "pictures")
        for title, make in _workloads(args.pictures, args.side).items():
            pictures.mkdir()
            for index, bgr in enumerate(make()):
                cv2.imwrite(str(pictures / f"{index}.jpg"), bgr)
            is_many = title == "Thumbnails"  # the peer enlarges each, and takes minutes
            ours = {name: command for name, command in commands.items() if not (is_many and name == "Peer")}
            _race(title, ours, pictures, 1 if is_many else args.repeats)
            shutil.rmtree(pictures)
        pictures.mkdir()
        cv2.imwrite(str(pictures / "huge.jpg"), _print(6000 * args.side // 1024, 8000 * args.side // 1024))
        peak = _run(commands["eaformer predict"], pictures)
        report("Peak memory for 48 megapixels of print", {"eaformer predict": [peak]}, "MB")
