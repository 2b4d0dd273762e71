"""The ``eaformer`` command.

Each command's module has ``add_arguments(parser)`` and ``run(args) -> exit status``. Only the chosen one is
imported, since some take seconds to load and need packages that the small install lacks.
"""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from ..errors import InputError


class Command(NamedTuple):
    package: str
    summary: str


_PLUGIN = "mmseg_eaformer.commands"
COMMANDS = {
    "predict": Command(__name__, "write a mask of the text in each picture"),
    "erase": Command(__name__, "erase the text under masks that you edited or another tool made"),
    "evaluate": Command(__name__, "score any tool's masks against labels"),
    "synth": Command(__name__, "generate pictures of text with exact masks"),
    "check": Command(_PLUGIN, "describe a data set and list its problems"),
    "train": Command(_PLUGIN, "fine-tune the bundled weights on your own pictures"),
    "export": Command(_PLUGIN, "turn a checkpoint into a weights file or an ONNX graph"),
    "inspect": Command(_PLUGIN, "draw a model's steps on one picture"),
    "configs": Command(_PLUGIN, "copy the shipped configs into a folder"),
}

_PLUGIN_PACKAGES = ("matplotlib", "mmcv", "mmengine", "mmseg", "torch")
_DISTRIBUTIONS = {"cv2": "opencv-python-headless", "fontTools": "fonttools", "PIL": "pillow"}


def _choose_command(words: Sequence[str]) -> str:
    parser = argparse.ArgumentParser(prog="eaformer", description="Pixel-exact text masks from pictures.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    return parser.parse_args(words[:1]).command


def _run(name: str, words: Sequence[str]) -> int:
    module = import_module(f"{COMMANDS[name].package}.{name}")
    parser = argparse.ArgumentParser(prog=f"eaformer {name}", description=module.__doc__)
    module.add_arguments(parser)
    return module.run(parser.parse_args(words))


def _what_to_install(command: str, module: str) -> str:
    if COMMANDS[command].package == _PLUGIN and module in _PLUGIN_PACKAGES:
        return (
            f"this command needs PyTorch and MMSegmentation, and {module} is not installed. "
            'In the project\'s folder, run `pip install ".[onedl]"`.'
        )
    return (
        f"this needs a package that is not installed. Run `pip install {_DISTRIBUTIONS.get(module, module)}`."
    )


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    name = _choose_command(words)
    if argv is None and COMMANDS[name].package == __name__:
        # NumPy's matrices are tiny here, and its idle threads would spin on cores that pictures need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return _run(name, words[1:])
    except (InputError, OSError) as error:
        print(f"eaformer {name}: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if not error.name or "." in error.name:  # a broken package, and not a missing one
            raise
        print(f"eaformer {name}: {_what_to_install(name, error.name)}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"eaformer {name}: there is not enough memory.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        if argv is None:
            gc.freeze()  # spares the exit a search for garbage, a twentieth of the time for one photo
