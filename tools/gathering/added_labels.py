"""Model-labelled text that a set's own labels leave out. Left as background, it would teach missing text."""

import csv
from pathlib import Path

from eaformer.labels.regions import Region, make_region


def read_added_labels(set_name: str) -> dict[str, list[Region]]:
    """For each picture's name, its regions. docs/scoreboard.md says how they were made."""
    regions: dict[str, list[Region]] = {}
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as rows:
        for owner, picture, kind, *corners in csv.reader(rows):
            if owner == set_name:
                regions.setdefault(picture, []).append(make_region(corners, ignored=kind == "unsure"))
    return regions
