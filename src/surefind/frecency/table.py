"""The statements on the `usage` table. Paths are absolute, and stored as the system's bytes."""

import os
from collections.abc import Iterable
from sqlite3 import Connection

from ..git.layout import in_main_worktree
from ..system.paths import real_path
from .signals import Usage, add_access, single

MAX_FILES = 10_000
_PRUNE_EVERY = 100  # writes

Span = tuple[bytes, bytes]  # the first and last path of a range
EVERYTHING: Span = (b"", b"\xff")

_USAGE = "used_at, count_5m, count_1h, count_12h, count_6d"


def below(directory: str) -> Span:
    prefix = os.fsencode(os.path.join(directory, ""))
    return prefix, prefix + b"\xff" * 256  # past any file name


def keys_of(path: str) -> set[str]:
    """A file in a linked worktree also counts for its path in the main one, which all share."""
    real = real_path(path)
    return {real, in_main_worktree(real)}


def add(connection: Connection, accesses: Iterable[tuple[str, float]]) -> None:
    for path, time in accesses:
        key = os.fsencode(path)
        old = connection.execute(f"SELECT {_USAGE} FROM usage WHERE path = ?", (key,)).fetchone()
        usage = single(time) if old is None else add_access(old, time)
        # Each write takes a new id, which lets readers fetch only what changed.
        written = connection.execute(
            f"REPLACE INTO usage (path, {_USAGE}) VALUES (?, ?, ?, ?, ?, ?)", (key, *usage)
        )
        if (written.lastrowid or 0) % _PRUNE_EVERY == 0:
            connection.execute(
                "DELETE FROM usage"
                " WHERE id <= (SELECT id FROM usage ORDER BY id DESC LIMIT 1 OFFSET ?)",
                (MAX_FILES - _PRUNE_EVERY,),
            )


def select(connection: Connection, span: Span, after_id: int = 0) -> list[tuple[int, str, Usage]]:
    """The rows written after `after_id`, oldest first."""
    # The unary plus makes SQLite seek by id rather than by path.
    column = "+path" if after_id else "path"
    rows = connection.execute(
        f"SELECT id, path, {_USAGE} FROM usage WHERE id > ? AND {column} BETWEEN ? AND ?"
        " ORDER BY id",
        (after_id, *span),
    )
    return [(row[0], os.fsdecode(row[1]), row[2:]) for row in rows]


def count(connection: Connection, span: Span) -> int:
    query = "SELECT count(*) FROM usage WHERE path BETWEEN ? AND ?"
    return int(connection.execute(query, span).fetchone()[0])


def delete(connection: Connection, span: Span) -> int:
    return connection.execute("DELETE FROM usage WHERE path BETWEEN ? AND ?", span).rowcount
