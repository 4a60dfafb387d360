"""A tree in memory, kept equal to the disk by a source of changes."""

import os
import posixpath
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from .. import _kernel
from ..cancel import Budget
from ..config import IndexConfig
from ..engine.base import VCS_FOLDERS, Scope
from ..engine.kernel import Sweeper, limit_of
from ..system.paths import relative_to
from .changes import open_change_source
from .changes.source import Changes, Visibility


class Sweep(NamedTuple):
    """What a sweep compares. One that began after a search did can serve that search too."""

    directories: Sequence[str]  # from the root, each with all that is below it
    name_globs: Sequence[str] | None  # of the files that are compared; None for all

    def covers(self, other: "Sweep") -> bool:
        has_names = self.name_globs is None or (
            other.name_globs is not None and set(other.name_globs) <= set(self.name_globs)
        )
        return has_names and all(
            any(not top or f"{directory}/".startswith(f"{top}/") for top in self.directories)
            for directory in other.directories
        )


# A search waits while a batch is listed, so a batch takes only a few milliseconds.
_BATCH_DIRECTORIES = 128
_BATCH_LINKS = 512
# No more such directories are listed once the tree holds this many files that are not visible.
_MAX_EXTRA_FILES = {"hidden": 400_000, "ignored": 200_000}
# Ignored directories that change this often with no search in between are evicted until the next.
_MAX_UNUSED_UPDATES = 8
_REMEMBERED_SWEEPS = 16
_OUT_OF_TIME = "time ran out while the index was compared with the disk"


class ResidentTree:
    def __init__(self, root: str, config: IndexConfig) -> None:
        self.tree = _kernel.Tree(root)
        self.source = open_change_source(root, config)
        self._root = root
        # Held from taking events off the queue until they are applied. It knows its owner, so that
        # a signal handler can close the workspace, and a release after Ctrl-C is always safe.
        self._lock = threading.RLock()
        self._declined: set[str] = set()  # directories that this round has tried to list
        self._unused_updates = 0
        self._sweeps_begun = 0  # can be read without the lock
        self._finished_sweeps: deque[tuple[int, Sweep]] = deque(maxlen=_REMEMBERED_SWEEPS)
        self._holds_vcs = False
        self._was_listed = False
        self._identity: tuple[int, int] | None = None
        self._closed = False

    def catch_up(self, scopes: Sequence[Scope], budget: Budget) -> str | None:
        """Apply all events so far, or say why the tree cannot be used for these scopes."""
        if inside := self._directories_of(scopes):
            return self._locked(budget, partial(self._catch_up, inside))
        is_outside = any(scope.is_dir for scope in scopes)
        return "the path is outside the indexed tree" if is_outside else "only files are named"

    def sweeper(self, own_scopes: Sequence[Scope], budget: Budget) -> Sweeper | None:
        """For a search that begins now, unless events tell of every change."""
        if self.source.name == "events":
            return None
        begun_before = self._sweeps_begun

        def sweep(scopes: Sequence[Scope] | None, name_globs: Sequence[str] | None) -> str | None:
            wanted = Sweep(self._directories_of(scopes or own_scopes), name_globs)
            return self._locked(budget, partial(self._sweep, wanted, begun_before, budget))

        return sweep

    def apply_events(self) -> None:
        with self._lock:
            self._apply_events()

    def start_round(self, *, is_asked: bool, holds_vcs: bool) -> None:
        """Let the directories that could not be listed be tried again."""
        with self._lock:
            self._declined.clear()
            self._holds_vcs = holds_vcs
            if is_asked:
                self._unused_updates = 0

    def list_batch(self, *, extras: bool) -> bool:
        """List some new directories, with `extras` also hidden and ignored ones.

        False once there are no more to try.
        """
        with self._lock:
            self._apply_events()
            if self._list("visible", _BATCH_DIRECTORIES):
                return True
            self._was_listed = True
            counts = self.tree.counts()
            extra_files = counts["files"] - counts["visible"]
            if not extras or extra_files > _MAX_EXTRA_FILES["hidden"]:
                return False
            if self._list("hidden", _BATCH_DIRECTORIES):
                return True
            if extra_files > _MAX_EXTRA_FILES["ignored"] or self._ignored_dirs_evicted():
                return False
            return self._list("ignored", _BATCH_DIRECTORIES) > 0

    def watch_links(self, start: int) -> int | None:
        """Watch some hard-linked files. Returns the next `start`, or None after the last."""
        with self._lock:
            if not (room := min(self.source.room_for_links(), _BATCH_LINKS)):
                return None
            links = self.tree.unwatched_links(start, room)
            self.tree.set_links_watched([id for id, path in links if self.source.watch_link(path)])
            return links[-1][0] + 1 if links else None

    def has_work(self) -> bool:
        """Whether anything that is known to have changed is yet to be listed or indexed."""
        with self._lock:
            if self._closed:
                return False
            if self._apply_events():
                self.source.wake()
            return self._has_untried() or self.tree.counts()["pending"] > 0

    def wake(self) -> None:
        with self._lock:
            if not self._closed:
                self.source.wake()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.source.close()

    def _directories_of(self, scopes: Sequence[Scope]) -> list[str]:
        paths = (relative_to(self._root, scope.canonical_path) for scope in scopes if scope.is_dir)
        return [path for path in paths if path is not None]

    def _locked(self, budget: Budget, work: Callable[[], str | None]) -> str | None:
        try:
            # Another search's sweep can be slow, and must not outlast this one's budget.
            while not self._lock.acquire(timeout=0.05):
                if budget.is_spent():
                    return _OUT_OF_TIME
            return "the index was dropped" if self._closed else work()
        finally:
            try:  # noqa: SIM105 (Ctrl-C could fall inside `suppress`, before the release)
                self._lock.release()
            except RuntimeError:
                pass

    def _catch_up(self, scopes: Sequence[str]) -> None:
        changed, self._unused_updates = self._ignored_dirs_evicted(), 0
        changed |= self._apply_events()
        changed |= self.tree.check_outer_rules()
        changed |= self._list_new()
        if self.source.watches:  # a sweep stats them anyway
            changed |= self.tree.check_links(scopes)
        if self._untrack_dropped() or changed:
            self.source.wake()

    def _sweep(self, wanted: Sweep, begun_before: int, budget: Budget) -> str | None:
        if any(at > begun_before and done.covers(wanted) for at, done in self._finished_sweeps):
            return None
        self._sweeps_begun = number = self._sweeps_begun + 1
        inside, above = self.source.to_sweep(wanted.directories)
        if inside or above:
            finished = self.tree.sweep(inside, above, wanted.name_globs, limit_of(budget))
            self._untrack_dropped()
            self.source.wake()
            if not finished:
                return _OUT_OF_TIME
        self._finished_sweeps.append((number, wanted))
        return None

    def _list(self, visibility: Visibility, most: int) -> int:
        """Returns how many directories it has tried."""
        self._untrack_dropped()  # or it might later untrack what is listed again here
        most = min(most, self.source.room_for(visibility))
        batch = self.tree.unlisted_dirs(visibility, most, self._declined)
        # Watching comes before listing, so that no change falls between the two.
        tracked = [
            directory
            for directory in batch
            if (self._holds_vcs or posixpath.basename(directory) not in VCS_FOLDERS)
            and self.source.track(directory, visibility)
        ]
        listed = {d for d, done in zip(tracked, self.tree.list(tracked), strict=True) if done}
        unlisted = [directory for directory in batch if directory not in listed]
        self.source.untrack(unlisted)
        self._declined.update(unlisted)
        if "" in unlisted:
            self._identity = None  # nothing watches the root, so the next search must retry
        return len(batch)

    def _list_new(self) -> bool:
        """A new directory may hold a hard link, and a write through it sends no event."""
        room = _BATCH_DIRECTORIES
        if self._was_listed and self.source.watches:
            while room and self._has_untried():
                room -= self._list("visible", room)
        return room < _BATCH_DIRECTORIES

    def _ignored_dirs_evicted(self) -> bool:
        return self._unused_updates >= _MAX_UNUSED_UPDATES

    def _has_untried(self) -> bool:
        return bool(self.tree.unlisted_dirs("visible", 1, self._declined))

    def _apply_events(self) -> bool:
        try:
            if changes := self.source.take_events():
                self._apply(changes)
        except BaseException:
            self._forget()  # Ctrl-C fell between reading events and applying them
            raise
        try:
            status = os.stat(self._root)
            identity = (status.st_dev, status.st_ino)
        except OSError:
            identity = None
        # A watch follows its directory, so it cannot tell that the root's path leads to another.
        if identity != self._identity:
            self._identity = identity
            self._forget()
            return True
        return changes is not None

    def _apply(self, changes: Changes) -> None:
        if busy := self.source.extras["ignored"] & {*changes.touched, *changes.doubted}:
            self._unused_updates += 1
            if self._ignored_dirs_evicted():
                changes.replaced |= busy
        self.tree.unlist(list(changes.replaced))
        self.tree.update(changes.touched, changes.relisted)
        if changes.doubted:  # a sweep passes over those that have just been dropped
            self.tree.sweep(list(changes.doubted), [], None, (None, tuple))
        self._untrack_dropped()

    def _untrack_dropped(self) -> bool:
        dropped = self.tree.take_dropped()
        self.source.untrack(dropped)
        return bool(dropped)

    def _forget(self) -> None:
        self._was_listed = False
        self.tree.unlist([""])
        self._untrack_dropped()
