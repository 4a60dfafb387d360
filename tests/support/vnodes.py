"""A stand-in for macOS's queue of vnode events, over real files and Linux's inotify.

It tells no more than xnu does: no names, nothing to a directory of a write inside it, nothing of
a close, and one merged event for each descriptor.
"""

import os
import stat
import sys

import pytest

from surefind.system import vnodes

KQUEUE = pytest.param({"freshness": "kqueue"}, id="kqueue", marks=pytest.mark.unix("no kqueue"))


@pytest.fixture(autouse=True)
def kqueue_everywhere(monkeypatch):
    """On a Mac, the tests run on the real thing."""
    if sys.platform == "linux":
        monkeypatch.setattr(vnodes, "open_queue", StandInQueue)


class StandInQueue:
    def __init__(self):
        import resource

        from inotify_simple import INotify, flags

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        self.allowance = hard // 2
        self._inotify, self._flags = INotify(), flags
        self._entry_changes = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        self._watches, self._descriptors, self._links = {}, {}, {}

    def fileno(self):
        return self._inotify.fileno()

    def watch(self, path):
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        status, flags = os.fstat(descriptor), self._flags
        mask = self._entry_changes if stat.S_ISDIR(status.st_mode) else flags.MODIFY
        watch = self._inotify.add_watch(
            f"/proc/self/fd/{descriptor}", mask | flags.ATTRIB | flags.MOVE_SELF
        )
        self._watches[descriptor], self._links[descriptor] = watch, status.st_nlink
        self._descriptors.setdefault(watch, set()).add(descriptor)
        return descriptor

    def unwatch(self, descriptor):
        watch = self._watches.pop(descriptor)
        self._descriptors[watch].remove(descriptor)
        if not self._descriptors[watch]:
            del self._descriptors[watch]
            self._inotify.rm_watch(watch)
        os.close(descriptor)

    def silent_type(self, descriptor):
        return None

    def read(self, most):
        happened = {}
        for event in self._inotify.read(timeout=0):
            assert not event.mask & self._flags.Q_OVERFLOW, "kqueue would have lost nothing"
            for descriptor in self._descriptors.get(event.wd, ()):
                if notes := self._notes(descriptor, event):
                    happened[descriptor] = happened.get(descriptor, 0) | notes
        assert len(happened) <= most
        return list(happened.items())

    def close(self):
        assert not self._watches
        self._inotify.close()

    def _notes(self, descriptor, event):
        if event.name:
            return vnodes.WRITE if event.mask & self._entry_changes else 0
        if event.mask & self._flags.MOVE_SELF:
            return vnodes.RENAME
        if event.mask & self._flags.MODIFY:
            return vnodes.WRITE
        status = os.fstat(descriptor)
        before, self._links[descriptor] = self._links[descriptor], status.st_nlink
        if stat.S_ISDIR(status.st_mode) or status.st_nlink == before:
            return vnodes.ATTRIB
        return vnodes.LINK | (vnodes.DELETE if status.st_nlink < before else 0)
