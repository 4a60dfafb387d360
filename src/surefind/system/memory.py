"""The one place that hands freed memory back to the system, which the allocator would keep."""

import threading
import time
from contextlib import suppress

THREAD_NAME = "surefind-memory"
# Less work than this frees too little to be worth a thread.
_WORTHWHILE_SECONDS = 0.02
# After this much, handing memory back at once costs nothing by comparison.
_LONG_WORK_SECONDS = 1.0
_QUIET_SECONDS = 0.5
# A process that is never quiet hands it back all the same.
_MAX_WAIT_SECONDS = 3.0


class _Releaser:
    """It has no lock for Ctrl-C or a fork to leave held. A race costs one release too many."""

    def __init__(self) -> None:
        self._worked = 0.0
        self._quiet_at = 0.0
        self._due_by = 0.0  # in the future while a thread is waiting

    def note_work(self, seconds: float = _WORTHWHILE_SECONDS) -> None:
        """Say that some work has ended, or with no argument that something large was dropped."""
        now = time.monotonic()
        self._worked += seconds
        self._quiet_at = now + _QUIET_SECONDS
        if seconds >= _LONG_WORK_SECONDS:
            _release()  # and again later, when the caller has dropped the result
        if self._worked >= _WORTHWHILE_SECONDS and now >= self._due_by:
            self._due_by = now + _MAX_WAIT_SECONDS
            with suppress(RuntimeError):  # there are no threads left, or Python is exiting
                threading.Thread(None, self._wait_and_release, THREAD_NAME, daemon=True).start()

    def _wait_and_release(self) -> None:
        while (left := min(self._quiet_at, self._due_by) - time.monotonic()) > 0:
            time.sleep(left)
        self._worked = self._due_by = 0.0
        _release()


def _release() -> None:
    with suppress(ImportError):
        from .._kernel import release_memory

        release_memory()


release_when_quiet = _Releaser().note_work
