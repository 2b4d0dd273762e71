"""Options shared by the commands that read labels."""

import argparse

from ..labels.alignment import LABEL_ORIENTATIONS
from ..labels.label_formats import LABEL_FORMATS
from ..labels.reader import SHAPES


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
    parser.add_argument(
        "--shapes",
        choices=SHAPES,
        help="what polygon files outline (default: words, unless painted masks look like letters)",
    )


def given_label_options(args: argparse.Namespace) -> dict[str, str]:
    """Those that were given, as a data set's arguments."""
    names = ("label_format", "label_orientation", "shapes")
    return {name: getattr(args, name) for name in names if getattr(args, name)}
