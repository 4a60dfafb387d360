"""Freshness by kqueue, on macOS.

The kernel posts a vnode's event inside the call that changes it (xnu's bsd/vfs/kpi_vfs.c), and
merges it into the one before, so none is lost. A search that first empties the queue therefore
sees every write that finished before it began. But an event names no entry, and a directory has
none for a write to one of its files, so each file takes a descriptor of its own.
"""

import os
import posixpath
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from weakref import WeakSet

from ...system import vnodes
from .source import Changes, EventSource, Visibility

_LEFT_ITS_PATH = vnodes.DELETE | vnodes.RENAME | vnodes.REVOKE
_open_sources: "WeakSet[KqueueSource]" = WeakSet()  # they share the process's allowance


class KqueueSource(EventSource):
    def __init__(self, root: str, max_watches: int | None, queue: vnodes.VnodeQueue) -> None:
        self._root = root
        self._queue = queue
        self._inodes: dict[int, int] = {}  # by descriptor
        with ExitStack() as stack:
            stack.callback(queue.close)
            budget = queue.allowance if max_watches is None else max_watches
            super().__init__(budget, queue.fileno(), stack)
        _open_sources.add(self)

    def room_for(self, visibility: Visibility) -> int:
        is_allowed = visibility == "visible" or self._room(visibility) > 0
        return super().room_for(visibility) if is_allowed else 0

    def room_for_links(self) -> int:
        return sys.maxsize

    def watch_link(self, path: str) -> bool:
        # All of a file's names lead to the one vnode.
        directory, name = posixpath.split(path)
        return name in self._watches_in.get(directory, ())

    def take_events(self) -> Changes | None:
        # Descriptors are looked up before any is closed, since their numbers are used again.
        read = self._queue.read(self.watches + 1)
        events = [(*self._watched_by[descriptor][0], notes) for descriptor, notes in read]
        if not events:
            return None
        changes = Changes()
        for directory, name, notes in events:
            if name:
                changes.touch(directory, name)
                if notes & _LEFT_ITS_PATH:
                    self._drop_watch(directory, name)
                    changes.relisted.add(directory)
            elif notes & _LEFT_ITS_PATH:
                changes.replaced.add(directory)
            else:
                if notes & vnodes.ATTRIB:  # its own permissions may have changed
                    changes.doubted.add(directory)
                if notes & ~vnodes.ATTRIB:
                    changes.relisted.add(directory)
        for directory in changes.relisted - changes.replaced:
            try:
                self._follow_entries(directory, changes)
            except OSError:
                changes.replaced.add(directory)  # when it is listed again, it will be swept
        return changes

    def close(self) -> None:
        _open_sources.discard(self)
        self.untrack(list(self._watches_in))
        super().close()

    def _room(self, visibility: Visibility | None) -> int:
        """For a new directory of this kind, or with None for new files in a watched one."""
        spent = sum(source.watches for source in list(_open_sources))
        kept_back = {None: 0, "visible": 1 / 8}.get(visibility, 1 / 2)
        limits = (self._budget, self.watches), (self._queue.allowance, spent)
        return min(most - int(most * kept_back) - used for most, used in limits)

    def _watch(self, directory: str, visibility: Visibility) -> bool:
        self._unwatch(directory)
        try:
            room = self._room(visibility) - 1
            self._require(room >= 0)
            descriptor = self._open_watch(directory, "")
            if kind := self._queue.silent_type(descriptor):
                raise OSError(f"{directory or '.'} sends no events ({kind})")
            self._watch_files(directory, self._entries(directory), room)
        except OSError as error:
            self._unwatch(directory)
            if visibility == "visible":
                self.detail = str(error)
            return False
        return True

    def _follow_entries(self, directory: str, changes: Changes) -> None:
        """Find out which entries a directory's event was about."""
        entries = self._entries(directory)
        new = self._watch_files(directory, entries, self._room(None))
        changes.touched.setdefault(directory, set()).update(new)
        # Mounting on a directory is an event of its parent only.
        for entry in entries:
            path = posixpath.join(directory, entry.name)
            if (watches := self._watches_in.get(path)) and not os.path.samestat(
                os.fstat(watches[""]), entry.stat(follow_symlinks=False)
            ):
                changes.replaced.add(path)

    def _watch_files(
        self, directory: str, entries: Iterable[os.DirEntry[str]], room: int
    ) -> list[str]:
        """Watch exactly the files among these entries. Returns the names that are new."""
        watches = self._watches_in[directory]
        inodes = {it.name: it.inode() for it in entries if it.is_file(follow_symlinks=False)}
        for name, descriptor in list(watches.items()):
            if name and inodes.get(name) != self._inodes.get(descriptor):
                self._drop_watch(directory, name)
                room += 1
        new = [name for name in inodes if name not in watches]
        self._require(len(new) <= room)
        for name in new:
            with suppress(FileNotFoundError):  # the directory has an event for that
                self._inodes[self._open_watch(directory, name)] = inodes[name]
        return new

    def _entries(self, directory: str) -> list[os.DirEntry[str]]:
        with os.scandir(os.path.join(self._root, directory)) as entries:
            return list(entries)

    def _require(self, has_room: bool) -> None:
        if not has_room:
            most = min(self._budget, self._queue.allowance)
            raise OSError(f"the budget of {most:,} watches is spent")

    def _open_watch(self, directory: str, name: str) -> int:
        path = os.path.normpath(os.path.join(self._root, directory, name))
        descriptor: int = self._queue.watch(path)
        self._keep_watch(directory, name, descriptor)
        return descriptor

    def _end_watch(self, watch: int) -> None:
        self._inodes.pop(watch, None)
        self._queue.unwatch(watch)
