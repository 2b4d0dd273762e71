"""Options shared by the commands that read labels."""

import argparse

from ..labels.alignment import LABEL_ORIENTATIONS
from ..labels.label_formats import LABEL_FORMATS


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that messages about labels name. Every command that reads labels takes them."""
    parser.add_argument(
        "--label-format",
        choices=LABEL_FORMATS,
        metavar="FORMAT",
        help=f"how masks mark text, where the files do not settle it: {', '.join(LABEL_FORMATS)}",
    )
    parser.add_argument(
        "--label-orientation",
        choices=LABEL_ORIENTATIONS,
        help="which pixels of an EXIF-rotated photo its labels follow, where the sizes do not tell",
    )


def given_label_options(args: argparse.Namespace) -> dict[str, str]:
    """Those that were given, as a data set's arguments."""
    return {
        name: getattr(args, name) for name in ("label_format", "label_orientation") if getattr(args, name)
    }
