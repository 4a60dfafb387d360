"""Freshness by comparing stamps: a search first lists its scope and stats its files."""

import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

from .source import Changes, ChangeSource, Visibility


class SweepSource(ChangeSource):
    def __init__(self, detail: str | None = None) -> None:
        self.detail = detail
        self.recoveries = 0
        self._swept: set[str] = set()
        # Released to wake the indexer. Ctrl-C inside an Event's `set` would leave it locked.
        self._asleep = threading.Lock()

    @property
    def name(self) -> Literal["events", "sweep"]:
        return "sweep"

    @property
    def watches(self) -> int:
        return 0

    def room_for(self, visibility: Visibility) -> int:
        # Every search would pay for sweeping the others, and few look inside them.
        return sys.maxsize if visibility == "visible" else 0

    def track(self, directory: str, visibility: Visibility) -> bool:
        if visibility == "visible":
            self._swept.add(directory)
        return visibility == "visible"

    def untrack(self, directories: Iterable[str]) -> None:
        self._swept.difference_update(directories)

    def room_for_links(self) -> int:
        return 0

    def watch_link(self, path: str) -> bool:
        return False

    def take_events(self) -> Changes | None:
        return None

    def to_sweep(self, scopes: Sequence[str]) -> tuple[list[str], list[str]]:
        if not self._swept or "" in scopes:
            return list(self._swept), []
        prefixes = tuple(f"{scope}/" for scope in scopes)
        inside = [path for path in self._swept if path.startswith(prefixes) or path in scopes]
        above = [path for scope in scopes for path in _ancestors(scope) if path in self._swept]
        return inside, above

    def wait(self) -> None:
        self._asleep.acquire()

    def wake(self) -> None:
        with suppress(RuntimeError):  # it is awake already
            self._asleep.release()

    def close(self) -> None:
        self._swept.clear()


def _ancestors(directory: str) -> list[str]:
    parts = directory.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts))]
