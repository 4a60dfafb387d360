"""Stamps: the parts of a file's status that change whenever the file does."""

import os
import sys
from collections.abc import Callable
from operator import attrgetter

from . import WINDOWS
from .paths import openable

# Two writes this close together can leave the same stamp. File systems with finer stamps than
# whole seconds still take them from a clock that ticks only every few milliseconds.
_COARSE_TICK_NS = 2_000_000_000
_FINE_TICK_NS = 20_000_000
_RECALLED_OR_OFFLINE = 0x400000 | 0x1000  # file attributes on Windows
_DATALESS = 0x40000000  # a flag on macOS

Stamp = tuple[int, int, int, int]


# On Windows, `st_ctime` is a file's birth from `os.stat`, and its last change from `os.fstat`.
_FIRST_TIME = "st_birthtime_ns" if WINDOWS and sys.version_info >= (3, 12) else "st_ctime_ns"
stamp_of: Callable[[os.stat_result], Stamp]
stamp_of = attrgetter(_FIRST_TIME, "st_mtime_ns", "st_size", "st_ino")


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(openable(path) if WINDOWS else path))
    except OSError:
        return None


def is_placeholder(info: os.stat_result) -> bool:
    """Whether a file is kept in the cloud, so that reading it would download it."""
    attributes, flags = getattr(info, "st_file_attributes", 0), getattr(info, "st_flags", 0)
    return bool(attributes & _RECALLED_OR_OFFLINE or flags & _DATALESS)


def changed_ns(stamp: Stamp) -> int:
    return stamp[1] if WINDOWS else stamp[0]  # there, the first is when the file was made


def is_settled(stamp: Stamp | None, read_at_ns: int) -> bool:
    """Whether any write after `read_at_ns` is sure to change the stamp."""
    return stamp is None or is_past(changed_ns(stamp), read_at_ns)


def is_past(changed: int, read_at_ns: int) -> bool:
    return read_at_ns - changed > (_FINE_TICK_NS if changed % 10**9 else _COARSE_TICK_NS)
