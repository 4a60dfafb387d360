"""Threads for connections and requests: as many as there is work for, and two idle ones.

Starting a thread takes a good part of a quick search's time. But a thread pool would keep every
thread of a past burst, each with its stack and its allocator's cache.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue

Job = Callable[[], None]

_MAX_IDLE = 2  # a command takes one for its connection and one for its request

_jobs: SimpleQueue[Job] = SimpleQueue()
_idle = 0
_lock = threading.Lock()


def run_in_thread(job: Job) -> bool:
    """False if the system has no thread left for it."""
    global _idle
    with _lock:
        if _idle:
            _idle -= 1
        else:
            try:
                threading.Thread(target=_work, name="surefind-worker", daemon=True).start()
            except RuntimeError:
                return False
    _jobs.put(job)
    return True


def _work() -> None:
    global _idle
    while True:
        _jobs.get()()  # in no variable, so that nothing holds its request once it is done
        with _lock:
            if _idle == _MAX_IDLE:
                return
            _idle += 1
