"""The ``eaformer`` command. Each module has ``add_arguments(parser)`` and ``run(args) -> exit status``."""

import argparse
import sys
from collections.abc import Sequence

from ..errors import InputError
from . import configs, evaluate, export, predict, synth

COMMANDS = {
    "predict": predict,
    "evaluate": evaluate,
    "export": export,
    "synth": synth,
    "configs": configs,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="eaformer", description="Pixel-exact text masks from pictures.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    args = parser.parse_args(argv)
    try:
        return COMMANDS[args.command].run(args)
    except (InputError, OSError) as error:
        print(f"eaformer {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
