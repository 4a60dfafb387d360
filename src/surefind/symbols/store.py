"""What the parser has said, kept by content, so that equal files share one parse."""

from collections import OrderedDict

import msgspec

from ..system.forking import Guard
from ..system.stamps import Stamp

_CAPACITY_BYTES = 8 << 20
_ITEM_BYTES = 250  # what Python takes for an item, beside its text


class Part(msgspec.Struct, frozen=True, gc=False):
    first_line: int
    last_line: int
    key: int  # of the text that was parsed


class Parsed(msgspec.Struct, frozen=True, gc=False):
    """What has been parsed of a file while it has this stamp: all of it, or some sections of C."""

    stamp: Stamp | None
    parts: tuple[Part, ...] = ()
    is_whole: bool = False
    names: frozenset[str] = frozenset()  # every definition of these is in a part

    def has_line(self, line: int) -> bool:
        return any(part.first_line <= line <= part.last_line for part in self.parts)


class Store:
    """The least recently used item goes first. Thread-safe."""

    def __init__(self) -> None:
        self.capacity = _CAPACITY_BYTES
        self.size = 0
        self._guard = Guard()
        self._items: OrderedDict[str | int, Parsed | bytes | str] = OrderedDict()
        self.has = self._items.__contains__

    def parsed(self, absolute: str) -> Parsed | None:
        return self._get(absolute)  # type: ignore[return-value]

    def reply(self, key: int) -> bytes | str | None:
        """The encoded outline of a text, or the reason that it has none."""
        return self._get(key)  # type: ignore[return-value]

    def put(self, key: str | int, item: Parsed | bytes | str) -> None:
        with self._guard.lock:
            if (old := self._items.pop(key, None)) is not None:
                self.size -= _size(old)
            self._items[key] = item
            self.size += _size(item)
            while self.size > self.capacity and len(self._items) > 1:
                self.size -= _size(self._items.popitem(last=False)[1])

    def _get(self, key: str | int) -> Parsed | bytes | str | None:
        with self._guard.lock:
            if (item := self._items.get(key)) is not None:
                self._items.move_to_end(key)
        return item


def _size(item: Parsed | bytes | str) -> int:
    if isinstance(item, Parsed):
        return _ITEM_BYTES * (1 + len(item.parts) + len(item.names))
    return _ITEM_BYTES + len(item)


STORE = Store()
