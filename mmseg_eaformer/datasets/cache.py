"""Decoded files kept in memory: decoding a whole page for every small crop would dominate training."""

import copy
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np


class DecodedCache:
    """Fills up to its bound and then stays as it is: under shuffled access, evicting gains nothing."""

    def __init__(self, megabytes: float) -> None:
        self._free_bytes = megabytes * 2**20
        self._entries: dict[Hashable, dict[str, Any]] = {}

    def get(self, key: Hashable, decode: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Fields that the caller is free to change in place."""
        if key not in self._entries:
            fields = decode()
            size = sum(value.nbytes for value in fields.values() if isinstance(value, np.ndarray))
            if size > self._free_bytes:
                return fields
            self._free_bytes -= size
            self._entries[key] = fields
        return {name: copy.copy(value) for name, value in self._entries[key].items()}
