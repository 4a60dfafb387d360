"""One connection to the history file, and everything that can go wrong with that file."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar
from urllib.parse import quote

from ..config import data_dir
from ..errors import SurefindError
from ..system import WINDOWS
from ..system.stamps import Stamp, is_past, stamp_at

T = TypeVar("T")

SCHEMA_VERSION = 1
_SCHEMA = """
CREATE TABLE usage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    used_at REAL NOT NULL,
    count_5m REAL NOT NULL,
    count_1h REAL NOT NULL,
    count_12h REAL NOT NULL,
    count_6d REAL NOT NULL
)
"""
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
# Our statements are fixed, so a plain SQLITE_ERROR means the table is not what its version says.
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR)
_FIRST_PAUSE_SECONDS = 0.001
_LONGEST_PAUSE_SECONDS = 0.05  # many quick retries would take the CPU from the lock's holder


class HistoryError(SurefindError):
    """The history of used files cannot be read or written."""

    code = "history"


class Database:
    """Opens on first use, and again when the file is replaced. Not thread-safe."""

    def __init__(self, *, writable: bool) -> None:
        self._path = data_dir() / "frecency.db"
        self._name = str(self._path)
        self._writable = writable
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    def read(self, action: Callable[[sqlite3.Connection], T], wait: float = 0.0) -> T | None:
        """None when there is no history yet."""
        if not self._writable and (before := self._stamp_at_rest()):
            # An ordinary reader would create the log and its index, and could not remove them.
            with suppress(sqlite3.Error), closing(self._open("ro&immutable=1")) as connection:
                result = action(connection) if self._version(connection) else None
                if self._stamp_at_rest() == before:
                    return result
        return self._run(action, wait)

    def settled_stamp(self) -> Stamp | None:
        """While this stays the same, so does the history. None if that cannot be promised."""
        stamp = self._stamp_at_rest()
        return stamp if stamp and is_past(stamp[1], time.time_ns()) else None

    def write(self, action: Callable[[sqlite3.Connection], T], wait: float) -> T | None:
        """Run `action` as one transaction, waiting up to `wait` seconds for other writers."""

        def transaction(connection: sqlite3.Connection) -> T:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if self._version(connection) == 0:
                    connection.execute(_SCHEMA)
                    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
                return action(connection)

        return self._run(transaction, wait)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _stamp_at_rest(self) -> Stamp | None:
        """None while anyone has the file open, or has left writes in its log."""
        is_in_use = self._connection or os.access(f"{self._name}-wal", os.F_OK)
        return None if is_in_use else stamp_at(self._name)

    def _run(self, action: Callable[[sqlite3.Connection], T], wait: float) -> T | None:
        try:
            return self._retry(action, wait)
        finally:
            if WINDOWS:  # where a file that SQLite has open cannot be deleted or renamed
                self.close()

    def _retry(self, action: Callable[[sqlite3.Connection], T], wait: float) -> T | None:
        deadline = time.monotonic() + wait
        pause = _FIRST_PAUSE_SECONDS
        replaced = False
        while True:
            was_open = self._connection is not None
            try:
                connection = self._connect()
                return None if connection is None else action(connection)
            except (OSError, sqlite3.Error) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # its primary part
                problem = f"cannot use the history in {self._path}: {error}"
                if code not in _BUSY:
                    self.close()
                    if was_open:  # look at the version again before calling the file damaged
                        continue
                # Another process may have set the file aside under us.
                if not replaced and (code in _DAMAGED or self._moved()):
                    replaced = True
                    with suppress(OSError, sqlite3.Error):
                        problem += self._quarantine(wait)
                    if self._writable:
                        continue
                elif code in _BUSY and time.monotonic() < deadline:
                    # SQLite's own waiting does not cover the switch to WAL, nor hear Ctrl-C.
                    time.sleep(pause)
                    pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
                    continue
                raise HistoryError(problem) from error

    def _current_inode(self) -> int | None:
        stamp = stamp_at(self._name)
        return stamp[3] if stamp else None

    def _moved(self) -> bool:
        return self._current_inode() != self._inode

    def _connect(self) -> sqlite3.Connection | None:
        inode = self._current_inode()
        if self._connection is not None and inode == self._inode:
            return self._connection
        self.close()
        self._inode = inode
        if inode is None:
            if not self._writable:
                return None
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
            self._inode = self._path.stat().st_ino
        # Look read-only first: merely closing a writer could checkpoint a newer version's file.
        self._connection = self._open("ro")
        try:
            version = self._version(self._connection)
            if self._writable:
                self.close()
                self._connection = self._open("rw")
                self._connection.execute("PRAGMA journal_mode = WAL")
                self._connection.execute("PRAGMA synchronous = NORMAL")
                self._connection.execute("PRAGMA secure_delete = ON")
            elif version == 0:
                self.close()
        except BaseException:
            self.close()
            raise
        return self._connection

    def _open(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(
            # A file URL would take the server of a UNC path for its host, which SQLite refuses.
            f"file:{quote(os.fsencode(self._name), safe='')}?mode={mode}",
            uri=True,
            timeout=0,
            isolation_level=None,
            check_same_thread=False,
        )

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise HistoryError(
                f"the history in {self._path} has version {version}, and this surefind reads "
                f"version {SCHEMA_VERSION}; upgrade surefind"
            )
        return version

    def _quarantine(self, wait: float) -> str:
        """Rename the damaged file, under a lock so that no one renames its replacement."""
        with closing(sqlite3.connect(f"{self._path}.lock", timeout=wait)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if self._inode is None or self._moved():
                return ""
            aside = f"{self._path}.damaged-{time.time_ns()}"
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    os.rename(self._name + suffix, aside + suffix)
            return f"; it was moved to {aside}"
