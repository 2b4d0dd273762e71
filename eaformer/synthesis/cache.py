"""A store of arrays with a limit on its memory."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
ENTRY_OVERHEAD = 500  # bytes of Python objects around one small array


class BoundedCache(Generic[T]):
    """Forgets the entries that were used longest ago."""

    def __init__(self, megabytes: float) -> None:
        self._free = int(megabytes * 2**20)
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def add(self, key: Hashable, value: T, size_in_bytes: int) -> None:
        self._entries[key] = (value, size_in_bytes + ENTRY_OVERHEAD)
        self._free -= size_in_bytes + ENTRY_OVERHEAD
        while self._free < 0 and self._entries:
            self._free += self._entries.popitem(last=False)[1][1]
