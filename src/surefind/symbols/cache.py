"""The outlines of recently used files, kept as the worker encoded them."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from ..system.forking import Guard
from .entries import Entry
from .outline import Outline as Parsed

_CAPACITY_BYTES = 6 << 20
_FILE_OVERHEAD_BYTES = 500
_PART_OVERHEAD_BYTES = 150
# One answer asks for the same file's entries several times. Callers must not change them.
_decode = lru_cache(maxsize=4)(msgspec.msgpack.Decoder(Parsed).decode)


class Section(msgspec.Struct, frozen=True, gc=False):
    first_line: int
    last_line: int
    encoded: bytes


class Outline(msgspec.Struct, frozen=True, gc=False):
    """What has been parsed of one version of a file: all of it, or some sections of C."""

    version: int | None  # a hash of its stamp, or None if a write could leave the stamp as it is
    whole: bytes | None = None
    sections: tuple[Section, ...] = ()
    names: tuple[str, ...] = ()  # every line with one of these is in a parsed section

    def has_line(self, line: int) -> bool:
        return self.whole is not None or any(
            section.first_line <= line <= section.last_line for section in self.sections
        )

    def entries(self, names: Iterable[bytes] = (b"",)) -> list[Entry]:
        """Outer ones come first. Parts that hold none of the names are not decoded."""
        parts = [self.whole] if self.whole else [section.encoded for section in self.sections]
        decoded = [_decode(part).entries for part in parts if any(map(part.__contains__, names))]
        if len(decoded) == 1:
            return decoded[0]
        # Sections can overlap.
        unique = {(e.qualified_name, e.kind, e.name_line): e for part in decoded for e in part}
        return sorted(unique.values(), key=lambda entry: (entry.start_line, -entry.end_line))

    @property
    def size(self) -> int:
        parts = len(self.sections) + len(self.names)
        encoded = len(self.whole or b"") + sum(len(section.encoded) for section in self.sections)
        return _FILE_OVERHEAD_BYTES + _PART_OVERHEAD_BYTES * parts + encoded


class OutlineCache:
    """By absolute path. The least recently used is evicted first. Thread-safe."""

    def __init__(self) -> None:
        self.capacity = _CAPACITY_BYTES
        self.size = 0
        self._guard = Guard()
        self._outlines: OrderedDict[str, Outline] = OrderedDict()
        self.get = self._outlines.get

    def touch(self, absolute: str) -> None:
        with self._guard.lock:
            if absolute in self._outlines:
                self._outlines.move_to_end(absolute)

    def put(self, absolute: str, outline: Outline) -> None:
        with self._guard.lock:
            if old := self._outlines.pop(absolute, None):
                self.size -= old.size
            if outline.version is not None:
                self._outlines[absolute] = outline
                self.size += outline.size
            while self.size > self.capacity:
                self.size -= self._outlines.popitem(last=False)[1].size
