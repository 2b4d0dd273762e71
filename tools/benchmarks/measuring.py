"""Taking turns, and printing what was measured."""

import ctypes
import re
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import torch

Work = Callable[[int], Any]  # takes the number of the turn, to choose its picture


def _seconds(work: Work, turn: int) -> float:
    start = time.perf_counter()
    work(turn)
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(title: str, results: Mapping[str, Sequence[float]], unit: str) -> None:
    reference = median(next(iter(results.values())))
    for name, values in results.items():
        middle = median(values)
        spread = f"{_rounded(min(values))} to {_rounded(max(values))}" if len(values) > 1 else ""
        print(
            f"| {title} | {name} | {_rounded(middle)} {unit} | {spread} | {reference / middle:.2f}× |",
            flush=True,
        )
        title = ""


def race(title: str, contestants: Mapping[str, Work], repeats: int) -> None:
    turns = [
        {name: _seconds(work, turn) for name, work in contestants.items()} for turn in range(repeats + 1)
    ]
    report(title, {name: [turn[name] for turn in turns[1:]] for name in contestants}, "s")


def _status_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def peak_megabytes(work: Work, device: torch.device) -> float:
    """The peak above what is held now. On a CPU this is the process's resident memory, and needs Linux."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        held = torch.cuda.memory_allocated(device)
        work(0)
        return (torch.cuda.max_memory_allocated(device) - held) / 2**20
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    resident = _status_megabytes("VmRSS")
    work(0)
    return _status_megabytes("VmHWM") - resident
