"""Keeps locks and database connections from being inherited half-used by a forked child."""

import os
import sys
import threading
from collections.abc import Callable
from weakref import WeakSet


def around_fork(before: Callable[[], None], after: Callable[[], None]) -> None:
    if sys.platform != "win32":  # which never forks
        os.register_at_fork(before=before, after_in_parent=after, after_in_child=after)


class Guard:
    """A lock that a fork waits for. `before_fork` runs while the fork holds it."""

    def __init__(self, before_fork: Callable[[], None] = lambda: None) -> None:
        self.lock = threading.RLock()  # a signal handler may close what its thread is using
        self.before_fork = before_fork
        with _registry_lock:
            _guards.add(self)


_registry_lock = threading.Lock()
_guards: WeakSet[Guard] = WeakSet()
_held: list[Guard] = []


def _hold() -> None:
    _registry_lock.acquire()
    for guard in list(_guards):
        guard.lock.acquire()
        _held.append(guard)
        guard.before_fork()


def _release() -> None:
    while _held:
        _held.pop().lock.release()
    _registry_lock.release()


around_fork(_hold, _release)
