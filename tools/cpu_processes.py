"""Run mmseg's own train or test script as several CPU processes.

    torchrun --standalone --nproc-per-node 2 tools/cpu_processes.py train CONFIG [mim train's options]

mmengine's launcher selects a CUDA device unless a process group already exists, so this starts one.
"""

import runpy
import sys
from pathlib import Path

import mmseg
import torch.distributed

# DDP on a CPU takes no device and has no SyncBN.
CPU_OPTIONS = [
    "model_wrapper_cfg.device_ids=None",
    "model_wrapper_cfg.broadcast_buffers=False",
    "model.decode_head.norm_cfg.type=BN",
]


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("train", "test"):
        sys.exit(__doc__)
    tool, *arguments = sys.argv[1:]
    if "--cfg-options" not in arguments:
        arguments.append("--cfg-options")
    first_option = arguments.index("--cfg-options") + 1
    arguments[first_option:first_option] = CPU_OPTIONS
    script = str(Path(mmseg.__file__).parent / ".mim" / "tools" / f"{tool}.py")
    sys.argv = [script, *arguments, "--launcher", "pytorch"]
    torch.distributed.init_process_group("gloo")
    runpy.run_path(script, run_name="__main__")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
