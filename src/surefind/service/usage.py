"""How often each host has called each tool, and how long that took. No query is kept.

Each pair of a host and a tool has a file, and a call appends one byte to it: its time, on a log
scale. So the size is the count, the modification time is the last use, and writers need no lock.
"""

import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from ..config import data_dir

SHELL = "shell"  # the host of a command that names none

# Steps of 7% reach from 0.02 ms to ten minutes.
_SHORTEST_MS = 0.02
_STEP = 1.07
_MEDIAN_OF_LAST = 1000


class ToolUsage(msgspec.Struct, rename="camel"):
    host: str
    tool: str
    calls: int
    last_used: float  # seconds since 1970
    median_ms: float


@contextmanager
def counted(host: str, tool: str) -> Iterator[None]:
    """Count the call inside, even if it fails."""
    started = time.perf_counter()
    try:
        yield
    finally:
        count(host, tool, time.perf_counter() - started)


def count(host: str, tool: str, seconds: float) -> None:
    """Never raises: a count is not worth a search."""
    steps = round(math.log(max(seconds * 1000 / _SHORTEST_MS, 1), _STEP))
    with suppress(OSError, RuntimeError):  # the second, if there is no home directory
        path = os.path.join(_folder(), f"{_safe_name(host)}.{_safe_name(tool)}")
        if not os.access(path, os.F_OK):
            data_dir().mkdir(0o700, parents=True, exist_ok=True)
            _folder().mkdir(0o700, exist_ok=True)
        with open(path, "ab", buffering=0) as file:
            file.write(bytes([min(steps, 255)]))


def read_usage() -> list[ToolUsage]:
    """By host, and then with the most used tool first."""
    import statistics  # slow to load, and no search needs it

    rows = []
    for path in _folder().glob("?*.?*") if os.access(_folder(), os.R_OK) else ():
        with suppress(OSError, statistics.StatisticsError), path.open("rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(status.st_size - _MEDIAN_OF_LAST, 0))
            median_ms = round(_SHORTEST_MS * _STEP ** statistics.median(file.read()), 2)
            rows.append(
                ToolUsage(path.stem, path.suffix[1:], status.st_size, status.st_mtime, median_ms)
            )
    return sorted(rows, key=lambda row: (row.host, -row.calls, row.tool))


def describe_use(host: str) -> str:
    rows = [row for row in read_usage() if row.host == host]
    if not rows:
        return "not used yet"
    calls, last_used = sum(row.calls for row in rows), max(row.last_used for row in rows)
    return f"used {f'{calls:,} times' if calls > 1 else 'once'}, last on {format_time(last_used)}"


def format_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _folder() -> Path:
    return data_dir() / "usage"


def _safe_name(name: str) -> str:
    """A host chooses its own name, which must not choose a path."""
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:40] or "unknown"
