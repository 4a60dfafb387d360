"""When the indexing thread works: in rounds, between searches, and little while nobody searches."""

import threading
import time
from collections.abc import Callable

from ..errors import CancelledError

# Searches never wait for this. It lets a burst of writes end, and their stamps settle.
SETTLE_SECONDS = 0.04
# Files that never stop changing may keep the indexer busy for a fifth of the time.
_REST_PER_WORK = 4
_MAX_REST_SECONDS = 2.0
# After this much work that no search has used, they get a fiftieth.
_MAX_UNUSED_SECONDS = 1.0
_REST_PER_UNUSED_WORK = 50
# A round yields to one search, for at most this long. If it yielded to them all, a busy agent
# would keep every one of its searches slow.
_MAX_YIELD_SECONDS = 5.0


class Schedule:
    def __init__(self, stopped: str | None) -> None:
        self.stopped = stopped  # why, once it has
        self.searching: set[int] = set()  # threads
        self.rounds_asked = 1
        self.rounds_done = 0
        # Taken directly, since Ctrl-C inside the condition's own `with` would leave it held.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._has_served = False  # a search has ended since the last round did
        self._unused_seconds = 0.0

    def begin_search(self) -> None:
        self.searching.add(threading.get_ident())
        self._unused_seconds = 0.0

    def end_search(self) -> None:
        with self._lock:
            if not self._has_served:
                self._has_served = True
                self._changed.notify_all()
        self.searching.discard(threading.get_ident())

    def ask_for_round(self) -> int:
        with self._lock:
            self.rounds_asked += 1
            self._changed.notify_all()
            return self.rounds_asked

    def finish_round(self, number: int) -> None:
        with self._lock:
            self.rounds_done, self._has_served = number, False
            self._changed.notify_all()

    def stop(self, reason: str) -> None:
        with self._lock:
            self.stopped = self.stopped or reason
            self._changed.notify_all()

    def check_stopped(self) -> None:
        if self.stopped:
            raise CancelledError("the indexer has stopped")

    def wait_until(self, holds: Callable[[], bool], seconds: float | None = None) -> bool:
        """False if the seconds passed first. Stopping ends every wait."""
        with self._lock:
            return self._changed.wait_for(lambda: bool(self.stopped) or holds(), seconds)

    def is_round_asked(self) -> bool:
        return self.rounds_asked > self.rounds_done

    def may_go_on(self) -> bool:
        if self.searching and not self._has_served:
            self.wait_until(lambda: self._has_served, _MAX_YIELD_SECONDS)
            self._has_served = True
        return not self.stopped

    def rest(self, worked: float, since: float, meanwhile: Callable[[], None]) -> None:
        """Return when the work of the round that ended at `since` is made up for."""
        self._unused_seconds += worked
        while not self.wait_until(self.is_round_asked, SETTLE_SECONDS):
            seconds = min(worked * _REST_PER_WORK, _MAX_REST_SECONDS)
            if self._unused_seconds > _MAX_UNUSED_SECONDS:
                seconds = worked * _REST_PER_UNUSED_WORK
            if time.monotonic() >= since + seconds:
                return
            meanwhile()

    def rest_until_demand(self, worked: float) -> None:
        self.wait_until(self.is_round_asked, worked * _REST_PER_UNUSED_WORK)
        self.wait_until(lambda: self.is_round_asked() or self._has_served)
