"""Holding back a part of a training source, on which settings can be chosen."""

import hashlib
from collections.abc import Collection, Iterable

HELD_BACK_SHARE = 0.1
MOST_HELD_BACK = 60  # pictures; more would make every comparison of settings slow


def choose_held_back(names: Collection[str], duplicates: Iterable[tuple[str, str]]) -> set[str]:
    """A tenth of the names, in the order of their hashes, never parting two duplicates."""
    groups = {name: {name} for name in names}
    for first, second in duplicates:
        merged = groups[first] | groups[second]
        groups.update(dict.fromkeys(merged, merged))
    wanted = min(round(HELD_BACK_SHARE * len(names)), MOST_HELD_BACK)
    held_back: set[str] = set()
    for name in sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest()):
        # One draw a group, or large groups would crowd out the single pictures.
        if name == min(groups[name]) and len(held_back) + len(groups[name]) <= wanted:
            held_back |= groups[name]
    return held_back
