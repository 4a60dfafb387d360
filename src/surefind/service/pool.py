"""The open workspaces: one for each tree, opened on first use and released when unwanted."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from ..config import IndexConfig, Settings
from ..errors import ClosedError, ConfigError
from ..frecency import Ranker
from ..results import Status
from ..system.paths import working_directory
from ..workspace import Workspace
from .roots import common_ancestor, is_within, repository

# Searches without an index that cost about as much as building one.
_READMIT_AFTER_SEARCHES = 16
# An index that nobody has used for this long gives way to any tree that is being searched.
_STALE_SECONDS = 600
_MAX_EVICTED = 1024

# How often to look again at an index that grows, or at one that must go when its searches end.
_POLL_SECONDS = 0.25
_OUTSIDE = "the path is outside the project"
_NO_ROOM = "the service has no room for this tree's index; see memoryBudgetMb and maxWorkspaces"

log = logging.getLogger("surefind")


class _Evicted(NamedTuple):
    """A tree that has lost its index for lack of room, and must earn it back.

    More trees than fit, searched in turn, would otherwise each evict the next one to be searched.
    """

    memory_bytes: int
    searched_at: deque[float]  # its latest searches, as many as it takes to be admitted


class _Key(NamedTuple):
    root: str
    config: IndexConfig
    no_index: str = ""  # why the pool gives it none


@dataclass(slots=True)
class _Slot:
    workspace: Workspace
    status: Status  # as last seen: asking can wait on the index, so never under the pool's lock
    running: int = 0
    last_used: float = 0.0
    wanted_until: float = 0.0  # by the caller who wants it longest
    replaced: bool = False  # another index holds its files

    @property
    def has_index(self) -> bool:
        return self.status.state != "live"


class Pool:
    def __init__(self, owner: Callable[[], Settings] | None = None) -> None:
        """`owner` reads the settings that limit a shared pool. A private one follows its caller."""
        self._owner = owner
        self._limits = Settings()
        self._entries: dict[_Key, _Slot] = {}
        self._evicted: dict[str, _Evicted] = {}  # by root, the oldest first
        self._history_writer = Ranker(os.sep)
        self._lock = threading.Lock()
        self._wake_reaper = threading.Event()
        self._closed = False
        self._reaper = threading.Thread(target=self._reap, name="surefind-pool", daemon=True)
        self._reaper.start()

    def limits(self) -> Settings:
        """The owner's settings are read each time, so that a change needs no restart."""
        if self._owner:
            with suppress(ConfigError):  # each handshake reports it to its client
                self._limits = self._owner()
        return self._limits

    @contextmanager
    def lease(
        self, settings: Settings, cwd: str, paths: Sequence[str] = (), has_project: bool = False
    ) -> Iterator[Workspace]:
        """Hold the workspace for a search of `paths` from `cwd`; it stays open meanwhile.

        A caller that `has_project`, as an agent does, gets no index of a folder outside it.
        """
        config = settings.part(IndexConfig)
        cwd = working_directory(cwd)
        target = common_ancestor(cwd, paths)
        cwd_top = repository(cwd)
        target_top = cwd_top if target == cwd else repository(target)
        may_be_root = not has_project and not is_within(cwd, target) and os.path.isdir(target)
        with self._lock:
            if self._closed:
                raise ClosedError("the service is stopping")
            if not self._owner:
                self._limits = settings
            root = target_top or self._index_around(target, config) or (may_be_root and target)
            key = _Key(root or cwd_top or self._index_around(cwd, config) or cwd, config)
            entry = self._entries.get(key) or self._open(key, is_within(target, key.root), settings)
            entry.running += 1
            entry.last_used = time.monotonic()
        try:
            yield entry.workspace.with_defaults(settings)
        finally:
            with self._lock:
                entry.running -= 1
                entry.last_used = time.monotonic()
                until = entry.last_used + settings.idle_seconds
                entry.wanted_until = max(entry.wanted_until, until)

    def record(self, path: str) -> None:
        """Count one use of a file, and build no index.

        Closing the history's writer locks readers out for a moment. So it is one that stays open.
        """
        with self._lock:
            containing = [
                e for k, e in self._latest_first() if e.has_index and is_within(path, k.root)
            ]
        if containing:  # which then warns its searches if the history cannot be written
            with suppress(ClosedError):
                workspace = containing[0].workspace
                return workspace.with_defaults(Settings()).record_access(path)
        return self._history_writer.record(path)

    def statuses(self) -> list[tuple[Status, int]]:
        """Each workspace's status and number of running searches, the latest used first."""
        with self._lock:
            entries = self._latest_first()
        return [(entry.workspace.status(), entry.running) for _, entry in entries]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._wake_reaper.set()
        self._reaper.join()
        while self._entries:
            self._entries.popitem()[1].workspace.close()
        self._history_writer.close()

    def _index_around(self, path: str, config: IndexConfig) -> str | None:
        """The widest index that holds a path which is in no repository."""
        roots = [
            key.root
            for key, entry in self._entries.items()
            if key.config == config and is_within(path, key.root) and entry.has_index
        ]
        return min(roots, key=len, default=None)

    def _open(self, key: _Key, is_inside: bool, settings: Settings) -> _Slot:
        if not is_inside:  # such as a look at a log
            key = key._replace(no_index=_OUTSIDE)
        elif key.config.enabled and not self._admits(key.root):
            key = key._replace(no_index=_NO_ROOM)
        if key in self._entries:
            return self._entries[key]
        if key.no_index:
            workspace = Workspace.without_index(key.root, settings, key.no_index)
        else:
            workspace = Workspace(key.root, settings)
        opened = _Slot(workspace, workspace.status())
        if opened.has_index:
            for other, entry in self._entries.items():
                if other.config == key.config and is_within(other.root, key.root):
                    entry.replaced |= other.root == key.root or not repository(other.root)
        self._entries[key] = opened
        self._wake_reaper.set()
        return opened

    def _admits(self, root: str) -> bool:
        """Whether a tree that is searched without an index should get one."""
        now, limits = time.monotonic(), self._limits
        indexes = [entry for entry in self._entries.values() if entry.has_index]
        if not indexes or not (evicted := self._evicted.get(root)):
            return True
        free = (limits.memory_budget_mb << 20) - sum(e.status.memory_bytes for e in indexes)
        # An index's size is not known until it is built.
        is_measured = all(entry.status.state == "ready" for entry in indexes)
        if is_measured and evicted.memory_bytes <= free and len(indexes) < limits.max_workspaces:
            return True
        oldest_use = min(entry.last_used for entry in indexes)  # of the index that would go
        searches = evicted.searched_at
        searches.append(now)
        is_busier = len(searches) == searches.maxlen and searches[0] > oldest_use
        return is_busier or now - oldest_use > _STALE_SECONDS

    def _note_eviction(self, root: str, status: Status) -> None:
        """Each eviction doubles the searches needed to come back, which ends any thrashing."""
        earlier = self._evicted.pop(root, None)
        needed = 2 * (earlier.searched_at.maxlen or 0) if earlier else _READMIT_AFTER_SEARCHES
        whole_bytes = int(status.memory_bytes / max(status.progress, 0.1))
        self._evicted[root] = _Evicted(whole_bytes, deque(maxlen=needed))
        if len(self._evicted) > _MAX_EVICTED:
            del self._evicted[next(iter(self._evicted))]

    def _latest_first(self) -> list[tuple[_Key, _Slot]]:
        return sorted(self._entries.items(), key=lambda item: -item[1].last_used)

    def _reap(self) -> None:
        while not self._closed:
            self._wake_reaper.wait(self._evict())
            self._wake_reaper.clear()

    def _evict(self) -> float | None:
        """Close the workspaces that are expired or over budget. Returns when to check again."""
        limits = self.limits()
        with self._lock:
            entries = list(self._entries.values())
        for entry in entries:
            entry.status = entry.workspace.status()
        with self._lock:
            released, wait = self._release(limits)
        for entry in released:
            try:
                entry.workspace.close()
            except Exception:
                log.exception("%s did not close", entry.status.root)
        return wait

    def _release(self, limits: Settings) -> tuple[list[_Slot], float | None]:
        """Take out what `_evict` is to close. A workspace stays while a search runs in it."""
        released, waits, now = [], [], time.monotonic()
        # Workspaces with no index are counted apart, so that they push no index out.
        counts = {True: 0, False: 0}
        memory = 0
        for key, entry in self._latest_first():
            remaining = entry.wanted_until - now
            is_wanted = not entry.replaced and (remaining > 0 or entry.running)
            if is_wanted:
                counts[entry.has_index] += 1
                memory += entry.status.memory_bytes
            is_over_memory = entry.has_index and memory > limits.memory_budget_mb << 20
            # The latest index is only held to its own budget, by its workspace.
            fits = counts[entry.has_index] <= (1 if is_over_memory else limits.max_workspaces)
            if is_wanted and fits:
                is_settled = entry.status.state != "indexing" and remaining > 0
                waits.append(remaining if is_settled else _POLL_SECONDS)
            elif entry.running:
                waits.append(_POLL_SECONDS)
            else:
                released.append(self._entries.pop(key))
                if is_wanted and entry.has_index:
                    self._note_eviction(key.root, entry.status)
        return released, min(waits, default=None)
