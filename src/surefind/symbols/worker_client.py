"""Starting, feeding and replacing a parser worker.

One thread does all the blocking I/O, so a caller can stop waiting at any time without harming the
worker. Each reply goes into the store even if nobody waits for it any more, and so does the failure
of a text that hangs the worker or ends it twice. What the store has is not sent again.
"""

import marshal
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING

from ..cancel import Budget
from ..system.forking import around_fork
from ..system.processes import TIMED_OUT, ignore_broken_pipes, start_python
from .outline import OUT_OF_TIME
from .store import Store
from .worker import Reply, Source, send

if TYPE_CHECKING:
    from subprocess import Popen

_START_SECONDS = 20.0
_RETRY_START_SECONDS = 10.0
# The worker limits its own CPU time. One that is silent this many times as long is not running.
_STALL_FACTOR = 5
_POLL_SECONDS = 0.02
_MAX_RESTARTS = 6  # for one batch, so that a folder of bad files cannot hold a search up
_PACKAGES = os.path.abspath(os.path.join(__file__, "../../.."))  # where surefind itself is
_MAIN = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"


class _Batch:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.wanted = sources  # none once nobody waits
        self.replies: dict[Source, Reply] = {}
        self.unfinished = threading.Lock()  # unlike an Event, it is safe to interrupt
        self.unfinished.acquire()


class ParserWorker:
    """Thread-safe. The process starts at the first need, and ends when it has been idle."""

    def __init__(self, store: Store, idle_seconds: float, *, low_priority: bool = False) -> None:
        self._store = store
        self._idle_seconds = idle_seconds
        self._low_priority = low_priority
        self._start_failure = (0.0, "")  # until when it holds, and the reason
        self._reset()
        around_fork(lambda: None, self._after_fork)

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process else None

    def parse(self, sources: Sequence[Source], budget: Budget) -> list[Reply]:
        """One reply for each source, in one round trip."""
        batch = _Batch(sources)
        try:
            if self._unanswered(batch) and not budget.is_spent():
                self._queue.put(batch)
                self._supervise()
                while not (batch.unfinished.acquire(timeout=_wait(budget)) or budget.is_spent()):
                    self._supervise()
        except RuntimeError as error:  # no thread can be started
            return [f"the parser cannot be started ({error})"] * len(sources)
        finally:
            batch.wanted = ()
        return [batch.replies.get(source, OUT_OF_TIME) for source in sources]

    def start(self, sources: Sequence[Source]) -> None:
        """Their replies go to the store."""
        if sources:
            self._queue.put(_Batch(sources))
            with suppress(RuntimeError):  # `parse` will report it
                self._supervise()

    def _reset(self) -> None:
        self._owner = os.getpid()
        self._queue: SimpleQueue[_Batch] = SimpleQueue()
        self._serving = threading.Lock()  # held by the thread that talks to the worker
        self._process: Popen[bytes] | None = None
        self._reply_due = 0.0  # while the worker has work, the time after which it has stalled

    def _after_fork(self) -> None:
        """The worker stays the parent's, and must see its input close when the parent ends."""
        if self._owner != os.getpid():
            if process := self._process:
                process.returncode = 0
                for pipe in _pipes(process):
                    pipe.raw.close()  # type: ignore[attr-defined]  # a buffer must not be flushed
            self._reset()

    def _supervise(self) -> None:
        if not self._serving.locked():
            threading.Thread(target=self._serve, name="surefind-parser", daemon=True).start()
        if (process := self._process) and 0 < self._reply_due < time.monotonic():
            process.kill()

    def _serve(self) -> None:
        if self._serving.acquire(blocking=False):
            try:
                ignore_broken_pipes()
                with suppress(Empty):
                    while True:
                        batch = self._queue.get(timeout=self._idle_seconds)
                        try:
                            self._answer(batch)
                        finally:
                            self._reply_due = 0.0
                            batch.unfinished.release()
            finally:
                self._stop()
                self._serving.release()

    def _answer(self, batch: _Batch) -> None:
        suspects = set()
        for _ in range(_MAX_RESTARTS + 1):
            if not (left := self._unanswered(batch)):
                return
            if not (process := self._running()):
                batch.replies.update(dict.fromkeys(left, self._start_failure[1]))
                return
            if not (last := self._exchange(process, batch, left)):
                return
            has_stalled = time.monotonic() > self._reply_due
            has_timed_out = self._stop() == TIMED_OUT and not has_stalled
            # Something else may have killed or stopped the worker, so a text gets a second try.
            if has_timed_out or last in suspects:
                how = "hung" if has_timed_out or has_stalled else "crashed"
                batch.replies[last] = f"the parser {how}"
                if not self._low_priority:  # which may only have been starved
                    self._store.put(hash(last), batch.replies[last])
            suspects.add(last)

    def _exchange(
        self, process: "Popen[bytes]", batch: _Batch, left: list[Source]
    ) -> Source | None:
        """Returns the source at which the worker ended, if it did."""
        requests, replies, _ = _pipes(process)
        try:
            for source in left:
                self._reply_due = time.monotonic() + _STALL_FACTOR * source.cpu_seconds
                if source is left[0]:
                    send(requests, (self._low_priority, [tuple(each) for each in left]))
                reply = batch.replies[source] = marshal.load(replies)
                self._store.put(hash(source), reply)
        except (OSError, EOFError, ValueError):
            return source
        return None

    def _unanswered(self, batch: _Batch) -> list[Source]:
        """The sources that are left once the store has given its replies, each of them once."""
        batch.replies |= {it: known for it in batch.wanted if (known := self._store.get(hash(it)))}
        return [source for source in dict.fromkeys(batch.wanted) if source not in batch.replies]

    def _running(self) -> "Popen[bytes] | None":
        if self._process or time.monotonic() < self._start_failure[0]:
            return self._process
        paths = [*filter(os.path.isabs, map(str, sys.path)), _PACKAGES]
        self._reply_due = time.monotonic() + _START_SECONDS
        try:
            self._process = start_python(["-c", _MAIN, *paths], low_priority=self._low_priority)
            _, replies, errors = _pipes(self._process)
            try:
                marshal.load(replies)
            except EOFError:
                last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise ChildProcessError(last_line or "it ended at once") from None
        except (OSError, ValueError) as error:
            self._stop()
            until = time.monotonic() + _RETRY_START_SECONDS
            self._start_failure = until, f"the parser cannot be started ({error})"
        return self._process

    def _stop(self) -> int | None:
        """Returns the exit code."""
        process, self._process = self._process, None
        if not process:
            return None
        process.kill()
        for pipe in _pipes(process):
            with suppress(OSError):
                pipe.close()
        return process.wait()


def _pipes(process: "Popen[bytes]") -> tuple[IO[bytes], IO[bytes], IO[bytes]]:
    assert process.stdin and process.stdout and process.stderr
    return process.stdin, process.stdout, process.stderr


def _wait(budget: Budget) -> float:
    left = budget.seconds_left()
    return _POLL_SECONDS if left is None else max(0, min(left, _POLL_SECONDS))
