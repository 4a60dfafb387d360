"""Reading a repository's files, and noticing when they change."""

import struct
import sys
import time
import zlib
from collections.abc import Callable
from typing import Generic, TypeVar

from ..system.reading import open_regular
from ..system.stamps import Stamp, is_settled, stamp_at

T = TypeVar("T")
Read = Callable[[str], bytes]

ABSENT = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class RepositoryError(Exception):
    """A repository's file is damaged, or in a format that is not known."""


# Damaged bytes surface as any of these.
FAULTS = (
    RepositoryError,
    OSError,
    ValueError,
    IndexError,
    RecursionError,
    struct.error,
    zlib.error,
)


def read_optional(path: str) -> bytes:
    """A missing file reads as empty."""
    try:
        with open_regular(path) as file:
            return file.read()
    except ABSENT:
        return b""


def varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at `at`, as indexes, packs and reftables encode it, and where it ends."""
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1


class FileCache(Generic[T]):
    """A value computed from small files, and computed again when one that it read has changed."""

    def __init__(self, compute: Callable[[Read], T]) -> None:
        self._compute = compute
        self._stamps: dict[str, Stamp | None] | None = None

    def get(self) -> T:
        if self._stamps is not None and [*map(stamp_at, self._stamps)] == [*self._stamps.values()]:
            return self._value
        self._stamps = None
        stamps: dict[str, Stamp | None] = {}

        def read(path: str) -> bytes:
            stamps[path] = stamp_at(path)
            return read_optional(path)

        started = time.time_ns()
        self._value: T = self._compute(read)
        if all(is_settled(stamp, started) for stamp in stamps.values()):
            self._stamps = stamps
        return self._value


def as_text(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def decoded(text: bytes) -> str:
    """Unlike `os.fsdecode` on Windows, this takes text in any legacy encoding."""
    return text.decode(sys.getfilesystemencoding(), "surrogateescape")


def read_text(read: Read, path: str) -> bytes:
    """A settings file. Git goes on without one that it may not read."""
    try:
        return as_text(read(path))
    except OSError:
        return b""
