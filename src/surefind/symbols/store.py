"""What the parser has said, kept by content, so that equal files share one parse."""

from collections import OrderedDict
from typing import Any

import msgspec

from ..system.forking import Guard
from ..system.stamps import Stamp

_CAPACITY_BYTES = 8 << 20
_ITEM_BYTES = 250  # what Python takes for an item, beside its text

Part = tuple[range, int]  # some lines, and the key of their text


class Parsed(msgspec.Struct, frozen=True, gc=False):
    """What has been parsed of a file while it has this stamp: all of it, or some sections of C."""

    stamp: Stamp | None
    parts: tuple[Part, ...] = ()
    is_whole: bool = False
    names: frozenset[str] = frozenset()  # every definition of these is in a part

    def has_line(self, line: int) -> bool:
        return any(line in lines for lines, _ in self.parts)


UNPARSED = Parsed(None)


class Store:
    """Has a `Parsed` under a file's absolute path, and the worker's reply under a text's key.

    The least recently used item goes first. Thread-safe.
    """

    def __init__(self) -> None:
        self.capacity = _CAPACITY_BYTES
        self.size = 0
        self._guard = Guard()
        self._items: OrderedDict[str | int, Parsed | bytes | str] = OrderedDict()
        self.has = self._items.__contains__

    def put(self, key: str | int, item: Parsed | bytes | str) -> None:
        with self._guard.lock:
            if (old := self._items.pop(key, None)) is not None:
                self.size -= _size(old)
            self._items[key] = item
            self.size += _size(item)
            while self.size > self.capacity and len(self._items) > 1:
                self.size -= _size(self._items.popitem(last=False)[1])

    def get(self, key: str | int) -> Any:
        with self._guard.lock:
            if (item := self._items.get(key)) is not None:
                self._items.move_to_end(key)
        return item


def _size(item: Parsed | bytes | str) -> int:
    if isinstance(item, Parsed):
        return _ITEM_BYTES * (1 + len(item.parts) + len(item.names))
    return _ITEM_BYTES + len(item)


STORE = Store()
