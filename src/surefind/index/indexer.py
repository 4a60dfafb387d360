"""The background thread that lists and indexes a tree, round after round, between searches."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

from .. import _kernel
from ..cancel import Budget
from ..config import IndexConfig
from ..engine.base import Scope
from ..engine.kernel import KernelEngine
from ..limits import MAX_INDEXED_FILE_BYTES
from ..results import Status
from ..system.memory import release_when_quiet
from ..system.paths import real_path
from .budget import OverBudgetError, TreeBudget
from .resident import ResidentTree
from .schedule import SETTLE_SECONDS, Schedule

_SLICE_SECONDS = 0.04
_FORKED = "the index belongs to the parent process"
_BUILDING = "the index is still being built"


class Indexer:
    def __init__(self, root: str, config: IndexConfig, on_ready: Callable[[], object]) -> None:
        self._root = root
        self._pid = os.getpid()
        self._config = config
        self._on_ready = on_ready
        self._schedule = Schedule(stopped=_reason_not_to_index(root, config))
        self._budget = TreeBudget(root, config, self._schedule.check_stopped)
        self._resident: ResidentTree | None = None
        self._ready = False
        self._holds_vcs = False
        self._build_seconds = 0.0
        self._round = 0  # the last that was begun
        self._why_over_budget: str | None = None
        self._thread = threading.Thread(target=self._run, name="surefind-index", daemon=True)
        if not self._schedule.stopped:
            self._thread.start()

    def begin_search(self, scopes: Sequence[Scope], budget: Budget) -> KernelEngine:
        """An engine that sees every finished write in these scopes. `end_search` must follow."""
        if reason := self._why_live():
            return KernelEngine(None, reason)
        self._schedule.begin_search()
        if (resident := self._resident) is None:
            return KernelEngine(None, _BUILDING)
        sweep = resident.sweeper(scopes, budget)
        if problem := resident.catch_up(scopes, budget):
            return KernelEngine(None, problem)
        return KernelEngine(resident.tree, None if self._ready else _BUILDING, sweep)

    def end_search(self) -> None:
        if not self._is_forked():
            self._schedule.end_search()

    def wait_ready(self, timeout: float | None) -> bool:
        # A caller that only polls does not get a tree over budget surveyed each time.
        if self._is_forked() or (timeout == 0 and self._why_live()):
            return True
        schedule = self._schedule
        asked = schedule.ask_for_round()
        self._wake()
        is_done = schedule.wait_until(lambda: schedule.rounds_done >= asked, timeout)
        if self._why_live():
            return True
        resident = self._resident
        return self._ready and (is_done or not (resident and resident.has_work()))

    def hold_vcs_folders(self) -> None:
        if not (self._holds_vcs or self._is_forked()):
            self._holds_vcs = True
            self._schedule.ask_for_round()
            self._wake()

    def status(self) -> Status:
        resident = self._resident
        if reason := self._why_live():
            return Status(root=self._root, state="live", freshness="live", detail=reason)
        state: Literal["ready", "indexing"] = "ready" if self._ready else "indexing"
        if resident is None:
            return Status(root=self._root, state=state, freshness="live", progress=0.0)
        counts, source = resident.tree.counts(), resident.source
        done = counts["visible"] - counts["pending"]
        return Status(
            root=self._root,
            state=state,
            freshness=source.name,
            detail=source.detail if source.name == "sweep" else None,
            files=counts["visible"],
            indexed_files=counts["indexed"],
            directories=counts["directories"],
            watches=source.watches,
            memory_bytes=counts["memory_bytes"],
            progress=1.0 if self._ready else done / (counts["visible"] + 1),
            recoveries=source.recoveries,
        )

    def stop(self, reason: str) -> None:
        """Drop the index, so that later searches are live."""
        if self._is_forked():
            return
        self._schedule.stop(reason)
        self._wake()
        # The garbage collector can close a workspace from any thread, the indexing one included,
        # and a signal handler from inside a search whose lock that thread is waiting for.
        would_deadlock = threading.get_ident() in {self._thread.ident, *self._schedule.searching}
        if self._thread.is_alive() and not would_deadlock:
            self._thread.join()

    def _is_forked(self) -> bool:
        """A child has no such thread, and would take its parent's events off the queue."""
        return os.getpid() != self._pid

    def _why_live(self) -> str | None:
        return self._schedule.stopped or (_FORKED if self._is_forked() else self._why_over_budget)

    def _wake(self) -> None:
        if resident := self._resident:
            resident.wake()

    def _run(self) -> None:
        try:
            while not self._schedule.stopped:
                self._hold_tree()
                if self._why_over_budget:
                    self._wait_until_it_may_fit()
        except Exception as error:  # searches go on without the index, and `status` says why
            self._schedule.stop(f"indexing failed: {error}")

    def _hold_tree(self) -> None:
        """Until the indexer is stopped or the tree is over budget."""
        started = time.monotonic()
        self._resident = ResidentTree(self._root, self._config)
        try:
            self._keep_up(self._resident)
        except OverBudgetError as error:
            if self._budget.give_up_extras(self._resident.tree):
                return
            if self._ready and self._schedule.is_round_asked():
                return  # a new index may be smaller, so whoever waits must wait for that
            if not self._ready:
                self._budget.note_failed_build(error)
                self._build_seconds = time.monotonic() - started
            self._why_over_budget = str(error)
        finally:
            self._resident.close()
            self._resident, self._ready = None, False
            release_when_quiet()

    def _wait_until_it_may_fit(self) -> None:
        """It looks again only while the tree is in use, and for a small share of the time."""
        # A round that was asked for while the last one failed may find a smaller tree.
        asked, worked = self._round, self._build_seconds
        while True:
            self._schedule.finish_round(asked)
            self._schedule.rest_until_demand(worked)
            asked, started = self._schedule.rounds_asked, time.monotonic()
            if self._schedule.stopped or self._budget.may_fit_now():
                self._why_over_budget = None
                return
            worked = time.monotonic() - started

    def _keep_up(self, resident: ResidentTree) -> None:
        schedule = self._schedule
        while not schedule.stopped:
            asked = self._round = schedule.rounds_asked
            is_first = not self._ready
            is_asked, started = is_first or schedule.is_round_asked(), time.monotonic()
            has_pending = self._do_round(resident, is_asked=is_asked)
            ended = time.monotonic()
            release_when_quiet(ended - started)
            if is_first:
                self._ready, self._build_seconds = True, ended - started
                self._budget.forget_failures()
            schedule.finish_round(asked)
            if is_first and not schedule.stopped:
                self._on_ready()
            if not (has_pending or schedule.stopped or schedule.is_round_asked()):
                resident.source.wait()
            # Events are taken meanwhile, or their queue might overflow.
            schedule.rest(0.0 if is_asked else ended - started, ended, resident.apply_events)

    def _do_round(self, resident: ResidentTree, *, is_asked: bool) -> bool:
        """True if files are left for the next round."""
        tree, may_go_on = resident.tree, self._schedule.may_go_on
        resident.start_round(is_asked=is_asked, holds_vcs=self._holds_vcs)
        while may_go_on() and resident.list_batch(extras=self._budget.has_room_for_extras(tree)):
            self._budget.check(tree)
        if (has_pending := self._index(tree, defer_large=not is_asked)) and is_asked:
            time.sleep(SETTLE_SECONDS)
            has_pending = self._index(tree, defer_large=False)
        start: int | None = 0
        while start is not None and may_go_on():
            start = resident.watch_links(start)
        while not self._schedule.stopped and tree.pack():
            pass
        return has_pending

    def _index(self, tree: _kernel.Tree, *, defer_large: bool) -> bool:
        """Try each pending file once. True if some were too young, or have changed again."""
        for hidden in (False, True):
            start: int | None = 0
            while start is not None and self._schedule.may_go_on():
                if hidden and not self._budget.has_room_for_extras(tree):
                    return tree.counts()["pending"] > 0
                start = tree.index_pending(
                    start, _SLICE_SECONDS, MAX_INDEXED_FILE_BYTES, hidden, defer_large
                )
                self._budget.check(tree)
        counts = tree.counts()
        return counts["pending"] + counts["hidden_pending"] > 0


def _reason_not_to_index(root: str, config: IndexConfig) -> str | None:
    if not config.enabled:
        return "the index is turned off"
    if root == real_path(os.path.expanduser("~")):
        return "the home directory is never indexed"
    if root == os.path.dirname(root):
        return "a file system's root is never indexed"
    return None
