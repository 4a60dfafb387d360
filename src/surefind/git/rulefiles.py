"""Loads ignore and attributes files, and parses each version of one only once."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from ..system.paths import openable
from ..system.reading import access
from .config import Settings
from .files import FileCache, as_text, read_text
from .layout import Layout

T = TypeVar("T")
Parse = Callable[[bytes, int], T]  # takes the text, and flags for its regexes

_CACHED_FILES = 1024


@lru_cache(_CACHED_FILES)
def _from_disk(parse: Parse[T], path: str, flags: int) -> FileCache[T]:
    return FileCache(lambda read: parse(read_text(read, path), flags))


@lru_cache(_CACHED_FILES)
def _from_blob(parse: Parse[T], blob: bytes, flags: int) -> T:
    return parse(as_text(blob), flags)


class RuleFiles:
    def __init__(self, layout: Layout, settings: Settings, stored: Callable[[bytes], bytes]):
        """`stored` gives the index's copy of a file, where git falls back on that."""
        self.layout = layout
        self.settings = settings
        self._stored = stored
        self._flags = re.IGNORECASE if settings.ignore_case else 0

    def place(self, name: bytes) -> str:
        return f"{self.layout.top}/{os.fsdecode(name)}"

    def outer(self, parse: Parse[T], path: str) -> T | None:
        """A file outside the working tree."""
        if not access(path, os.F_OK):
            return None
        parsed: T = _from_disk(parse, path, self._flags).get()
        return parsed

    def inner(self, parse: Parse[T], name: bytes) -> T | None:
        """A file in the working tree, where git follows no symbolic link to one."""
        path = self.place(name)
        if access(path, os.F_OK) and not os.path.islink(openable(path)):
            return self.outer(parse, path)
        blob = self._stored(name)
        parsed: T | None = _from_blob(parse, blob, self._flags) if blob else None
        return parsed
