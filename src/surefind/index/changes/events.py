"""What the sources of events share: a budget of watches, and a sweep of whatever has none."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal

from .source import ChangeSource, Visibility

# Enough for build output, but not for a node_modules, which is walked live.
_MAX_IGNORED_DIRECTORIES = 2048


class EventSource(ChangeSource, ABC):
    def __init__(self, budget: int) -> None:
        super().__init__()
        self._budget = budget
        # Visible directories that are yet to be made must find watches left.
        self._most = {"hidden": budget // 4, "ignored": min(budget // 4, _MAX_IGNORED_DIRECTORIES)}
        self._optional: dict[Visibility, set[str]] = {"hidden": set(), "ignored": set()}

    @property
    def name(self) -> Literal["events", "sweep"]:
        return "sweep" if self._swept else "events"

    def room_for(self, visibility: Visibility) -> int:
        if visibility == "visible":
            return super().room_for(visibility)
        share = self._most[visibility] - len(self._optional[visibility])
        return max(0, min(share, self._budget - self.watches))

    def track(self, directory: str, visibility: Visibility) -> bool:
        # Below a swept directory, a watch would not notice that its path now leads elsewhere.
        is_below_swept = directory and posixpath.dirname(directory) in self._swept
        if is_below_swept or not self._watch(directory, visibility):
            return super().track(directory, visibility)
        if visibility != "visible":
            self._optional[visibility].add(directory)
        return True

    def untrack(self, directories: Iterable[str]) -> None:
        for directory in directories:
            for tracked in (self._swept, *self._optional.values()):
                tracked.discard(directory)
            self._unwatch(directory)

    @abstractmethod
    def _watch(self, directory: str, visibility: Visibility) -> bool:
        """If it cannot, `detail` may say why."""

    @abstractmethod
    def _unwatch(self, directory: str) -> None:
        """It may have no watch."""
