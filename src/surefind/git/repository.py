"""What is cached of one repository, and the loop that finds its clean files."""

import os
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from ..cancel import Budget
from ..system.reading import lstat, open_shared
from ..system.stamps import Stamp, is_settled, stamp_at, stamp_of
from .config import load_settings
from .content import PendingHashCheck
from .files import ABSENT, FAULTS, FileCache, Read
from .index import ASSUME_UNCHANGED, INTENT_TO_ADD, SKIP_WORKTREE, STAGE, Index
from .layout import Layout
from .lookup import StatusLookup
from .refs import head_commit
from .snapshot import EMPTY_BLOBS, NS, Snapshot, StatusOrCheck, names_below
from .trees import Staging, Tree, root_tree

T = TypeVar("T")

_UNUSUAL = STAGE | ASSUME_UNCHANGED | INTENT_TO_ADD | SKIP_WORKTREE
_TYPE_AND_EXECUTE = 0o170000 | stat.S_IXUSR
_MAX_CLEAN = 4096
_NO_FILE = -1


class StatusCollector:
    """Collects statuses by real path, and the hash checks that must run when no lock is held."""

    def __init__(self, budget: Budget, stamps: Mapping[str, Stamp | None]) -> None:
        self.budget = budget
        self.stamps = stamps  # those that the search has already taken
        self.lookup = StatusLookup()
        self.checks: list[PendingHashCheck] = []

    def add(
        self, layout: Layout, path: str, status_of: Callable[..., StatusOrCheck], *rest: object
    ) -> None:
        try:
            status = status_of(path, *rest)
        except FAULTS as error:
            self.fail(layout, [path], error)
            return
        if isinstance(status, PendingHashCheck):
            self.checks.append(status)
        elif status:
            self.lookup.statuses[path] = status

    def fail(self, layout: Layout, paths: Sequence[str], error: Exception) -> None:
        self.mark_unknown(paths, f"cannot read the repository in {layout.top}: {error}")

    def mark_unknown(self, paths: Sequence[str], reason: str) -> None:
        for path in paths:
            self.lookup.statuses.pop(path, None)
            self.lookup.unknown[path] = reason


class Repository:
    """Not thread-safe. Paths are absolute and begin with `prefix`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.prefix = os.path.join(layout.top, "")
        self._index_path = f"{layout.git_dir}/index"
        self._settings = FileCache(partial(load_settings, layout))
        self._head_tree = FileCache(partial(_head_tree, layout))
        self._index = Index(None, 0, layout.git_dir)
        self._index_stamp: Stamp | None = None  # None while `_index` may change under one stamp
        self._staging: Staging | None = None
        # The stamps of files found clean without being read, until `_staging` is replaced.
        self._clean: dict[str, Stamp] = {}

    @property
    def memory_bytes(self) -> int:
        parts = (self._index, self._staging)
        return sum(part.memory_bytes for part in parts if part) + 350 * len(self._clean)

    def check_tracked(self, paths: Sequence[str], collector: StatusCollector) -> Sequence[str]:
        """Check the files that the index has by these exact names, and return the other paths."""
        paths = self._without_known_clean(paths, collector.stamps)
        return paths and self.inspect(partial(self._compare, paths, collector))

    def check(self, paths: Sequence[str], collector: StatusCollector) -> None:
        def check_all(snapshot: Snapshot) -> None:
            others = self._compare(paths, collector, snapshot)
            for path, name in zip(others, names_below(self.prefix, others), strict=True):
                collector.add(self.layout, path, snapshot.status_of, name)

        if paths := self._without_known_clean(paths, collector.stamps):
            self.inspect(check_all)

    def inspect(self, use: Callable[[Snapshot], T]) -> T:
        """The index is open only meanwhile, since on Windows that can hold up git's next write."""
        try:
            fd = open_shared(self._index_path)
        except ABSENT:
            fd = _NO_FILE
        try:
            self._refresh(fd)
            staging = self._current_staging()
            return use(Snapshot(self.layout, self._settings.get, self._index, fd, staging))
        finally:
            if fd != _NO_FILE:
                os.close(fd)

    def _refresh(self, fd: int) -> None:
        stamp = None if fd == _NO_FILE else stamp_of(os.fstat(fd))
        if stamp and stamp == self._index_stamp:
            return
        started = time.time_ns()
        self._staging = self._index_stamp = None
        self._clean.clear()
        oid_size = self._settings.get().oid_size
        self._index = Index(fd if stamp else None, oid_size, self.layout.git_dir)
        self._index_stamp = stamp if is_settled(stamp, started) else None

    def _current_staging(self) -> Staging:
        tree = self._head_tree.get()
        if self._staging is None or self._staging.tree.oid != tree:
            self._staging = Staging(Tree(self.layout.common_dir, tree), self._index)
            self._clean.clear()
        return self._staging

    def _without_known_clean(
        self, paths: Sequence[str], stamps: Mapping[str, Stamp | None]
    ) -> Sequence[str]:
        """A clean file that was seen before costs at most an `lstat`, and no look at the index."""
        clean = self._clean
        if clean.keys().isdisjoint(paths) or stamp_at(self._index_path) != self._index_stamp:
            return paths
        self._current_staging()
        return [
            path
            for path in paths
            if not (stamp := clean.get(path))
            or (stamp != stamps.get(path) and stamp != _own_stamp(path))
        ]

    def _compare(
        self, paths: Sequence[str], collector: StatusCollector, snapshot: Snapshot
    ) -> list[str]:
        """The hot loop: a clean file costs one look-up and one `lstat`."""
        staging, clean = snapshot.staging, self._clean
        written_second = self._index.written_ns // NS
        if len(clean) > _MAX_CLEAN:
            clean.clear()
        names = names_below(self.prefix, paths)
        others = []
        for path, name, entry in zip(
            paths, names, self._index.find(snapshot.fd, names), strict=True
        ):
            if entry is None:
                others.append(path)
                continue
            ctime, ctime_ns, mtime, mtime_ns, mode, size, oid, flags = entry
            try:
                info = lstat(path)
                changed, modified = info.st_ctime_ns, info.st_mtime_ns
                # A file written in the second of the index may have changed unseen.
                if (
                    ctime * NS + ctime_ns == changed
                    and mtime * NS + mtime_ns == modified
                    and mtime < written_second
                    and size == info.st_size
                    and (size or oid in EMPTY_BLOBS)
                    and not (flags & _UNUSUAL or (mode ^ info.st_mode) & _TYPE_AND_EXECUTE)
                    and (staging.is_empty or not staging.differs(name, (mode, oid)))
                ):
                    clean[path] = stamp_of(info)
                    continue
            except FAULTS:
                pass  # the slow path reports this error
            collector.add(self.layout, path, snapshot.tracked_status, name, entry)
        return others


def _own_stamp(path: str) -> Stamp | None:
    """It does not follow a link."""
    try:
        return stamp_of(lstat(path))
    except OSError:
        return None


def _head_tree(layout: Layout, read: Read) -> bytes | None:
    commit = head_commit(layout, read)
    return commit and root_tree(layout.common_dir, commit)
