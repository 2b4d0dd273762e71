"""How many processor cores this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # what `docker --cpus` and Kubernetes set


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or "max" for no quota
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    if (processes := int(os.environ.get("LOCAL_WORLD_SIZE") or 1)) > 1:  # torchrun sets OMP_NUM_THREADS to 1
        return max(cores // processes, 1)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores
