"""A breadth-first walk that can be cancelled at any moment.

No system call can be interrupted from Python, so reader threads make them all, and the calling
thread only watches. A reader that is stuck is left behind, and ends when its call returns.
"""

import errno
import ntpath
import posixpath
import threading
import time
from collections import deque
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Literal, get_args

from msgspec import field
from msgspec.structs import replace

from ..cancel import CancelToken
from ..errors import PathError
from ..results import Record, Skipped
from ..system.paths import without_prefix
from .filesystem import DirEntry, FileSystem, NamePattern, leads_elsewhere

# Of several, the first is given.
IncompleteReason = Literal["time-budget", "result-limit", "depth-limit", "permission-denied"]

_MAX_SKIPPED = 30
_TICK_SECONDS = 0.05
_STALL_SECONDS = 0.5  # a directory that takes longer no longer holds up the others
_MAX_READERS = 16
_NAME = "surefind-find"
_ROOT = ""  # stands for the root, whose absolute path is not known until its read has begun


class FindLimits(Record, kw_only=True):
    """The five values in force, after defaults and clamping."""

    max_results: int
    time_budget_ms: int
    max_depth: int
    include_dirs: bool
    case_insensitive: bool


class FindProgress(Record):
    dirs_walked: int
    matched_count: int
    elapsed_ms: int


class FindResult(Record, kw_only=True):
    root: str
    pattern: str
    matches: list[str] = field(default_factory=list)  # absolute, in walk order
    matched_count: int = 0
    dirs_walked: int = 0  # read to their end
    symlink_skipped: int = 0
    symlink_matches: list[str] = field(default_factory=list)  # at most `max_results` of them
    symlink_matched_count: int = 0
    skipped_count: int = 0
    skipped: list[Skipped] = field(default_factory=list)  # the first 30
    complete: bool = False
    incomplete_reason: IncompleteReason | None = None
    elapsed_ms: int = 0
    limits: FindLimits

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        if self.complete:
            del fields["incompleteReason"]
        return fields


class Walk:
    def __init__(
        self, found: FindResult, wanted: NamePattern, files: FileSystem, clock: Callable[[], float]
    ) -> None:
        """`found` is empty, and is filled in as the walk goes on."""
        self._found, self._limits, self._wanted = found, found.limits, wanted
        self._file_system, self._windows = files, files.platform == "win32"
        self._shown: Callable[[str], str] = without_prefix if self._windows else str
        self._clock, self._started = clock, clock()
        self._deadline = self._started + found.limits.time_budget_ms / 1000

        self._over = threading.Event()
        self._failure: Exception | None = None
        self._lock = threading.Lock()
        self._waiting = deque([(_ROOT, 0)])  # each directory with its depth
        # When each read began. Stalls are in real time, whatever clock the budget is on.
        self._reading: dict[str, float] = {}
        self._reasons: set[IncompleteReason] = set()

    def run(
        self, cancel: CancelToken, progress: Callable[[FindProgress], object] | None
    ) -> FindResult:
        found, readers = self._found, list[threading.Thread]()
        try:
            with cancel.calling(self._over.set):
                while (readers or self._waiting) and self._may_go_on():
                    if self._waiting and len(self._stalled()) >= len(readers) < _MAX_READERS:
                        readers.append(threading.Thread(None, self._work, _NAME, daemon=True))
                        readers[-1].start()
                    readers[-1].join(_TICK_SECONDS)
                    readers = [reader for reader in readers if reader.is_alive()]
                    if progress and readers:
                        progress(FindProgress(found.dirs_walked, found.matched_count, self._ms()))
        finally:
            self._over.set()
        if self._failure:
            raise self._failure
        for path in self._stalled() if "time-budget" in self._reasons else ():
            self._skip(path or found.root, errno.ETIMEDOUT)
        with self._lock:
            result = deepcopy(found)  # a reader that is stuck may yet add to it
            reason = next((it for it in get_args(IncompleteReason) if it in self._reasons), None)
        return replace(result, complete=not reason, incomplete_reason=reason, elapsed_ms=self._ms())

    def _stalled(self) -> list[str]:
        long_ago = time.monotonic() - _STALL_SECONDS
        return [path for path, began in self._reading.copy().items() if began < long_ago]

    def _may_go_on(self) -> bool:
        if not self._over.is_set() and self._clock() >= self._deadline:
            self._reasons.add("time-budget")
            self._over.set()
        return not self._over.is_set()

    def _work(self) -> None:
        """Read until nothing waits. A reader that is still busy goes on to what it finds."""
        try:
            while True:
                with self._lock:
                    if not (self._waiting and self._may_go_on()):
                        return
                    path, depth = self._waiting.popleft()
                self._reading[path] = time.monotonic()
                if depth or self._has_directory_root():
                    self._read(path or self._found.root, depth)
                if not self._over.is_set():
                    del self._reading[path]
        except Exception as error:
            self._failure = error
            self._over.set()

    def _has_directory_root(self) -> bool:
        """A root that is a file is the only candidate."""
        try:
            root = self._found.root = self._file_system.absolute(self._found.root)
            is_dir = self._file_system.is_dir(root)
        except OSError as error:
            raise self._inaccessible(error) from None
        name = (ntpath if self._windows else posixpath).basename(root)
        if not is_dir and self._wanted.matches(name):
            self._add_match(root)
        return is_dir

    def _read(self, directory: str, depth: int) -> None:
        entry = None
        try:
            with self._file_system.scandir(directory, self._wanted) as entries:
                for entry in entries:
                    if not self._may_go_on():
                        return
                    if self._visit(entry, depth + 1) and self._wanted.matches(entry.name):
                        self._add_match(entry.path)
        except OSError as error:
            if not depth and entry is None:
                raise self._inaccessible(error) from None
            self._skip(directory, error.errno)
        else:
            with self._lock:
                self._found.dirs_walked += 1

    def _visit(self, entry: DirEntry, depth: int) -> bool:
        """Deal with a link or a directory, and say whether the entry is a candidate."""
        try:
            is_dir = entry.is_dir(follow_symlinks=False)
            is_link = entry.is_symlink() or (self._windows and leads_elsewhere(entry, is_dir))
        except OSError as error:
            # It may be a directory, so the walk is incomplete; it may be the file, too.
            self._skip(entry.path, error.errno)
            return True
        if is_link:
            self._add_link(entry)
            return False
        if not is_dir:
            return True
        if depth < self._limits.max_depth:
            self._waiting.append((entry.path, depth))
        else:
            self._reasons.add("depth-limit")
        return self._limits.include_dirs

    def _add_match(self, path: str) -> None:
        """Keep a match if there is room. Only one too many proves that the list is cut short."""
        with self._lock:
            if len(self._found.matches) < self._limits.max_results:
                self._found.matches.append(self._shown(path))
                self._found.matched_count += 1
            else:
                self._reasons.add("result-limit")
                self._over.set()

    def _add_link(self, entry: DirEntry) -> None:
        with self._lock:
            self._found.symlink_skipped += 1
            if self._wanted.matches(entry.name):
                self._found.symlink_matched_count += 1
                if len(self._found.symlink_matches) < self._limits.max_results:
                    self._found.symlink_matches.append(self._shown(entry.path))

    def _skip(self, path: str, number: int | None) -> None:
        with self._lock:
            self._reasons.add("permission-denied")
            self._found.skipped_count += 1
            if len(self._found.skipped) < _MAX_SKIPPED:
                self._found.skipped.append(Skipped(self._shown(path), _code(number)))

    def _inaccessible(self, error: OSError) -> PathError:
        cause = f"{error.strerror or error} ({_code(error.errno)})"
        return PathError(f"cannot search root {self._found.root!r}: {cause}")

    def _ms(self) -> int:
        return round((self._clock() - self._started) * 1000)


def _code(number: int | None) -> str:
    # On Windows, Python names some of these after their Winsock equivalents.
    return errno.errorcode.get(number or 0, "UNKNOWN").removeprefix("WSA")
