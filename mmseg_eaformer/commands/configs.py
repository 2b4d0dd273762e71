"""Copy the shipped configs into a folder, to read or to change."""

import argparse
import filecmp
from pathlib import Path

from eaformer.errors import InputError
from eaformer.files import write_atomically

from ..config_files import CONFIG_DIR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="folder to copy into")


def run(args: argparse.Namespace) -> int:
    copies = {source: args.out / source.relative_to(CONFIG_DIR) for source in CONFIG_DIR.rglob("*.py")}
    missing = {source: target for source, target in copies.items() if not target.exists()}
    for source, target in copies.items():
        if source not in missing and not filecmp.cmp(source, target, shallow=False):
            raise InputError(f"{target} differs from the shipped config. Move it, or choose another folder.")
    for source, target in missing.items():
        write_atomically(target, source.read_bytes())
    print(f"{len(copies)} configs are in {args.out}")
    return 0
