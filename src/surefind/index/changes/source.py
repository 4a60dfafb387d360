"""How a tree learns of everything that has changed up to now: by a sweep, or by events too.

A directory is named by its path from the root, which itself is "".
"""

import os
import posixpath
import selectors
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Literal

import msgspec

# What a search with no options reads; what `hidden` adds to that; and the rest.
Visibility = Literal["visible", "hidden", "ignored"]

# Enough for build output, but not for a node_modules, which is walked live.
_MAX_IGNORED_DIRECTORIES = 2048


class Changes(msgspec.Struct):
    """What events have told of. Each key and member is a directory."""

    touched: dict[str, set[str]] = {}  # the names of the entries that changed in it
    relisted: set[str] = set()  # those of `touched` in which entries came or went
    replaced: set[str] = set()  # its path may lead elsewhere now, so nothing below it holds
    doubted: set[str] = set()  # anything in it may have changed, so its stamps must be compared

    def touch(self, directory: str, name: str) -> None:
        self.touched.setdefault(directory, set()).add(name)


class ChangeSource:
    """Every finished write in a tracked directory shows in `take_events`, or lies in a directory
    that `to_sweep` names. Calls come one at a time, apart from `wait`.

    This one has no watches, so a search first lists its scope and compares its files' stamps.
    """

    def __init__(self, detail: str | None = None, budget: int = 0) -> None:
        self.detail = detail  # why it sweeps, if it was not asked to
        self.recoveries = 0  # how often events were lost
        self._budget = budget  # of watches
        self._swept: set[str] = set()
        # Visible directories that are yet to be made must find watches left.
        self._most = {"hidden": budget // 4, "ignored": min(budget // 4, _MAX_IGNORED_DIRECTORIES)}
        self.extras: dict[Visibility, set[str]] = {"hidden": set(), "ignored": set()}  # tracked
        # Released to wake the indexer. Ctrl-C inside an Event's `set` would leave it locked.
        self._asleep = threading.Lock()

    @property
    def name(self) -> Literal["events", "sweep"]:
        return "sweep" if self._swept or not self._budget else "events"

    @property
    def watches(self) -> int:
        return 0

    def room_for(self, visibility: Visibility) -> int:
        """How many more such directories it would track."""
        if visibility == "visible":
            return sys.maxsize
        share = self._most[visibility] - len(self.extras[visibility])
        return max(0, min(share, self._budget - self.watches))

    def track(self, directory: str, visibility: Visibility) -> bool:
        """Answer for a directory that is about to be listed, or decline to."""
        # Below a swept directory, a watch would not notice that its path now leads elsewhere.
        is_below_swept = directory and posixpath.dirname(directory) in self._swept
        is_watched = not is_below_swept and self._watch(directory, visibility)
        if visibility != "visible" and is_watched:
            self.extras[visibility].add(directory)
        # Every search would pay for sweeping the others, and few look inside them.
        elif visibility == "visible" and not is_watched:
            self._swept.add(directory)
        return is_watched or visibility == "visible"

    def untrack(self, directories: Iterable[str]) -> None:
        for directory in directories:
            for tracked in (self._swept, *self.extras.values()):
                tracked.discard(directory)
            self._unwatch(directory)

    def room_for_links(self) -> int:
        """How many more files with other hard links it would watch."""
        return 0

    def watch_link(self, path: str) -> bool:
        """Whether the next write to this file, under any of its names, will be an event."""
        return False

    def take_events(self) -> Changes | None:
        """Everything that has been announced since the last call."""
        return None

    def to_sweep(self, scopes: Sequence[str]) -> tuple[list[str], list[str]]:
        """The directories that announce nothing: those within the scopes, and those above them."""
        if not self._swept or "" in scopes:
            return list(self._swept), []
        prefixes = tuple(f"{scope}/" for scope in scopes)
        inside = [path for path in self._swept if path.startswith(prefixes) or path in scopes]
        above = [path for scope in scopes for path in _ancestors(scope) if path in self._swept]
        return inside, above

    def wait(self) -> None:
        """Sleep until there may be events, or until `wake`."""
        self._asleep.acquire()

    def wake(self) -> None:
        with suppress(RuntimeError):  # it is awake already
            self._asleep.release()

    def close(self) -> None:
        self._swept.clear()

    def _watch(self, directory: str, visibility: Visibility) -> bool:
        """If it cannot, `detail` may say why."""
        return False

    def _unwatch(self, directory: str) -> None:
        """It may have no watch."""


class EventSource(ChangeSource):
    """One whose events come through a descriptor, each with the number of its watch.

    A watch is on a directory and a name in it, which is "" for the directory itself.
    """

    def __init__(self, budget: int, events: int, resources: ExitStack) -> None:
        """It takes over `resources` if it succeeds."""
        super().__init__(None, budget)
        self._watches_in: dict[str, dict[str, int]] = {}
        # A file can have several names, and so, briefly, can a directory that is being moved.
        self._watched_by: dict[int, list[tuple[str, str]]] = {}
        self._alarm, self._alarm_writer = os.pipe()
        for end in (self._alarm, self._alarm_writer):
            resources.callback(os.close, end)
            os.set_blocking(end, False)  # type: ignore[attr-defined, unused-ignore]
        self._selector = resources.enter_context(selectors.DefaultSelector())
        for readable in (events, self._alarm):
            self._selector.register(readable, selectors.EVENT_READ)
        self._resources = resources.pop_all()

    @property
    def watches(self) -> int:
        return len(self._watched_by)

    def wait(self) -> None:
        self._selector.select()
        with suppress(BlockingIOError):
            os.read(self._alarm, 1 << 16)

    def wake(self) -> None:
        with suppress(BlockingIOError):  # enough alarms are waiting
            os.write(self._alarm_writer, b"!")

    def close(self) -> None:
        super().close()
        self._resources.close()

    def _unwatch(self, directory: str) -> None:
        for name in list(self._watches_in.get(directory, ())):
            self._drop_watch(directory, name)
        self._watches_in.pop(directory, None)

    def _keep_watch(self, directory: str, name: str, watch: int) -> None:
        if self._watches_in.get(directory, {}).get(name) != watch:
            # In this order, Ctrl-C cannot leave a path that only seems to be watched.
            self._drop_watch(directory, name)
            self._watched_by.setdefault(watch, []).append((directory, name))
            self._watches_in.setdefault(directory, {})[name] = watch

    def _drop_watch(self, directory: str, name: str) -> None:
        if (watch := self._watches_in.get(directory, {}).pop(name, None)) is not None:
            self._watched_by[watch].remove((directory, name))
            if not self._watched_by[watch]:
                del self._watched_by[watch]
                self._end_watch(watch)

    def _end_watch(self, watch: int) -> None:
        raise NotImplementedError


def _ancestors(directory: str) -> list[str]:
    parts = directory.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts))]
