"""The ``eaformer`` command. Each module has ``add_arguments(parser)`` and ``run(args) -> exit status``."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence

from ..errors import InputError
from ..inference.heap import reuse_freed_memory
from . import check, configs, evaluate, export, inspect, predict, synth, train

COMMANDS = {
    "predict": predict,
    "check": check,
    "train": train,
    "evaluate": evaluate,
    "export": export,
    "inspect": inspect,
    "synth": synth,
    "configs": configs,
}


def _tune_process() -> None:
    """Settings that a library must not impose, but the command may."""
    gc.freeze()  # spares the collector, and the exit, from walking through everything imported
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "4096")  # kernels are built for each shape
    reuse_freed_memory()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="eaformer", description="Pixel-exact text masks from pictures.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    args = parser.parse_args(argv)
    if argv is None:
        _tune_process()
    try:
        return COMMANDS[args.command].run(args)
    except (InputError, OSError) as error:
        print(f"eaformer {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
