"""Scores the files of a result. A fault in the history becomes a warning, never an error."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import compress, count
from sqlite3 import Connection

from ..git.layout import in_main_worktree
from ..results import Score
from ..system.forking import Guard
from ..system.paths import absolute_among, real_path, with_slashes
from ..system.stamps import Stamp
from . import signals, table
from .database import Database, HistoryError
from .signals import NearDirectories, Usage, decayed_score, recent_directories

_NEARNESS_CACHE_SECONDS = 30  # how long the values of directories are reused

_RECORD_WAIT_SECONDS = 0.5
_CLOSE_WAIT_SECONDS = 2.0
_READ_WAIT_SECONDS = 0.05
_MAX_UNSAVED = 1000


class HistoryCache:
    """One tree's history in memory, kept in step with the database."""

    def __init__(self, root: str) -> None:
        self._prefix = os.path.join(in_main_worktree(real_path(root)), "")
        self._span = table.below(self._prefix)
        self.used: dict[str, Usage] = {}  # by root-relative path, the latest last
        self._ordered: list[str] = []
        self._source: Connection | None = None
        self._data_version = self._last_id = 0
        self._near_directories: tuple[float, NearDirectories] | None = None

    def clear(self) -> None:
        self.used = {}
        self._ordered = []
        self._source = self._near_directories = None
        self._last_id = 0

    def refresh(self, connection: Connection) -> bool:
        (version,) = connection.execute("PRAGMA data_version").fetchone()
        if connection is self._source and version == self._data_version:
            return True
        if connection is not self._source:
            self.clear()
        with connection:
            connection.execute("BEGIN")
            self._merge(connection)
            if table.count(connection, self._span) != len(self.used):  # cleared or pruned
                self.clear()
                self._merge(connection)
        self._source, self._data_version = connection, version
        return True

    def near_directories(self, now: float) -> NearDirectories:
        time = now - now % _NEARNESS_CACHE_SECONDS
        if self._near_directories is None or self._near_directories[0] != time:
            self._near_directories = time, recent_directories(self.used, self._ordered, time)
        return self._near_directories[1]

    def _merge(self, connection: Connection) -> None:
        rows = table.select(connection, self._span, self._last_id)
        for _, absolute, usage in rows:
            path = with_slashes(absolute[len(self._prefix) :])
            if self.used.pop(path, None) is None:
                self._ordered.append(path)
            self.used[path] = usage
        if rows:
            self._ordered.sort()
            self._last_id = rows[-1][0]
            self._near_directories = None


class Ranker:
    """Thread-safe. Reading has its own connection and lock, so a slow write holds up no search."""

    def __init__(self, root: str, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._cache = HistoryCache(root)
        self._reader = Database(writable=False)
        self._writer = Database(writable=True)
        # SQLite's locks do not survive a fork, so no connection may be open across one.
        self._reading = Guard(self._reader.close)
        self._writing = Guard(self._writer.close)
        self._unsaved: deque[tuple[str, float]] = deque(maxlen=_MAX_UNSAVED)
        self._unsaved_by = os.getpid()
        self._read_at: Stamp | None = None
        self._closed = False
        self._read_problem: str | None = None
        self._write_problem: str | None = None

    @property
    def warning(self) -> str | None:
        problem = self._read_problem or self._write_problem
        return problem and f"ranking may miss recently used files: {problem}"

    def record(self, absolute_path: str) -> None:
        """Count one access. If it cannot be stored now, the next record or `close` tries again."""
        now = self._clock()
        accesses = [(key, now) for key in table.keys_of(absolute_path)]
        with self._writing.lock:
            self._save(accesses, 0.0 if self._write_problem else _RECORD_WAIT_SECONDS)
            if self._closed:
                self._writer.close()

    def score(
        self, paths: Sequence[str], mtimes: Sequence[float], modified_in: Callable[[int], int]
    ) -> dict[int, Score]:
        """The non-zero scores, by index into `paths`, which are root-relative or absolute.

        `modified_in(second)` is how many files of the tree were last modified in that second.
        """
        if not paths:
            return {}
        now = self._clock()
        written = signals.modification(mtimes, modified_in, now)
        accessed: dict[int, float] = {}
        near: dict[int, float] = {}
        with self._reading.lock:
            if self._refresh():
                accessed, near = self._from_history(paths, now)
        return {
            i: Score(accessed.get(i, 0.0), written.get(i, 0.0), near.get(i, 0.0))
            for i in {*accessed, *written, *near}
        }

    def in_use(self) -> list[str]:
        """The root-relative paths that have been accessed. Some may no longer exist."""
        with self._reading.lock:
            self._refresh()
            return list(self._cache.used)

    def close(self) -> None:
        self._closed = True
        with self._writing.lock:
            self._save([], _CLOSE_WAIT_SECONDS)
            self._writer.close()
        with self._reading.lock:
            self._reader.close()
            self._cache.clear()

    def _save(self, accesses: list[tuple[str, float]], wait: float) -> None:
        if self._unsaved_by != os.getpid():  # what a child inherits is its parent's to store
            self._unsaved.clear()
            self._unsaved_by = os.getpid()
        self._unsaved.extend(accesses)
        if not self._unsaved:
            return
        try:
            self._writer.write(lambda connection: table.add(connection, self._unsaved), wait)
        except HistoryError as error:
            self._write_problem = str(error)
        else:
            self._write_problem = None
            self._unsaved.clear()

    def _refresh(self) -> bool:
        """Whether there is any history. After a fault, what was last read stays in use."""
        if self._closed:
            return False
        stamp = self._reader.settled_stamp()
        if stamp and stamp == self._read_at:
            return True
        self._read_at = None
        # A writer that closes locks the file for a moment. A lasting lock is waited for only once.
        wait = 0.0 if self._read_problem else _READ_WAIT_SECONDS
        try:
            exists = self._reader.read(self._cache.refresh, wait)
        except HistoryError as error:
            self._read_problem = str(error)
            return bool(self._cache.used)
        self._read_problem = None
        if exists:
            self._read_at = stamp
        else:
            self._cache.clear()
        return bool(exists)

    def _from_history(
        self, paths: Sequence[str], now: float
    ) -> tuple[dict[int, float], dict[int, float]]:
        """The access and nearness scores."""
        ordered = sorted(paths)  # one pass for grep's results, which come sorted
        accessed = {}
        for used in (self._cache.used, self._outside(ordered)):
            if used:
                for i in compress(count(), map(used.__contains__, paths)):
                    if value := decayed_score(used[paths[i]], now):
                        accessed[i] = value
        near = signals.nearness(ordered, self._cache.near_directories(now))
        if near and ordered != paths:
            indexes = sorted(range(len(paths)), key=paths.__getitem__)
            near = {indexes[i]: value for i, value in near.items()}
        return accessed, near

    def _outside(self, ordered: Sequence[str]) -> dict[str, Usage]:
        """The history of a result's absolute paths, which the cache does not hold."""
        keys = [os.fsencode(path.replace("/", os.sep)) for path in absolute_among(ordered)]
        if not keys:
            return {}
        span = min(keys), max(keys)
        try:
            rows = self._reader.read(lambda connection: table.select(connection, span))
        except HistoryError as error:
            self._read_problem = str(error)
            return {}
        return {with_slashes(path): usage for _, path, usage in rows or ()}
