"""Which files are in use, so that they come first. These functions need no workspace."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from sqlite3 import Connection

from ..git.layout import in_main_worktree
from ..results import Record
from ..system.paths import real_path
from . import table
from .database import Database
from .database import HistoryError as HistoryError
from .ranker import Ranker as Ranker
from .signals import decayed_score

_WAIT_SECONDS = 5.0

AnyPath = str | os.PathLike[str]


class HistoryEntry(Record):
    path: str  # absolute
    score: float
    used_at: float  # Unix time


def record_paths(
    paths: Iterable[AnyPath], clock: Callable[[], float] = time.time, wait: float = _WAIT_SECONDS
) -> None:
    """Count one access to each path. Raises `HistoryError` if it cannot be stored."""
    now = clock()
    accesses = [(key, now) for path in paths for key in table.keys_of(os.fspath(path))]
    if accesses:
        with closing(Database(writable=True)) as database:
            database.write(lambda connection: table.add(connection, accesses), wait)


def list_history(
    directory: AnyPath | None = None, clock: Callable[[], float] = time.time
) -> list[HistoryEntry]:
    """The used files, best first: all of them, or those that rank searches in `directory`."""
    span, here, shared = table.EVERYTHING, "", ""
    if directory is not None:
        here = real_path(os.fspath(directory))
        shared = in_main_worktree(here)
        span = table.below(shared)
    with closing(Database(writable=False)) as database:
        rows = database.read(lambda connection: table.select(connection, span), _WAIT_SECONDS)
    now = clock()
    entries = [
        HistoryEntry(here + path[len(shared) :], decayed_score(usage, now), usage[0])
        for _, path, usage in rows or ()
    ]
    return sorted(entries, key=lambda entry: (-entry.score, entry.path))


def clear_history(directory: AnyPath | None = None) -> int:
    """Forget what `list_history(directory)` shows, and return how many files that was."""
    spans = [table.EVERYTHING]
    if directory is not None:
        here = real_path(os.fspath(directory))
        spans = [table.below(in_main_worktree(here)), table.below(here)]

    def clear(connection: Connection) -> int:
        return max(table.delete(connection, span) for span in spans)

    with closing(Database(writable=False)) as database:
        if database.read(lambda _: True, _WAIT_SECONDS) is None:
            return 0
    with closing(Database(writable=True)) as database:
        cleared = database.write(clear, _WAIT_SECONDS)
        # The log would otherwise keep the forgotten paths readable.
        database.read(lambda connection: connection.execute("PRAGMA wal_checkpoint(TRUNCATE)"))
    return cleared or 0
