"""One tree's history in memory, kept in step with the database."""

import os
from sqlite3 import Connection

from ..git.layout import in_main_worktree
from ..system.paths import real_path, with_slashes
from . import table
from .signals import NearDirectories, recent_directories
from .usage import Usage

_NEARNESS_CACHE_SECONDS = 30  # how long the values of directories are reused


class HistoryCache:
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
