"""Parsing a tree's files in the background, so that a search finds their outlines and facts."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from weakref import WeakKeyDictionary, proxy

from ..access import Access
from ..cancel import Budget, CancelToken
from ..engine.base import Selection
from ..errors import SurefindError
from ..symbols.documents import WHOLE, WORKER, Allowance, Documents
from ..symbols.languages import DATA_FILES, is_worth_parsing_ahead, language_of
from ..symbols.store import STORE
from ..symbols.worker_client import ParserWorker
from ..system.reading import lstat
from ..system.stamps import Stamp, is_placeholder
from .context import OpenTree, SearchContext
from .file_kinds import FileKind, kind_of
from .selection import resolve_scopes

# Of a larger tree, the cache could hold too small a share to be worth its memory.
_MAX_FILES = 20_000
_MAX_PARSED_BYTES = 192 << 20  # in all the passes over one tree: one to two minutes of CPU time
_STORE_BYTES = 40 << 20  # once a tree is parsed ahead
_FULL_BYTES = 32 << 20  # no facts are added past this, since they would drive outlines out
_BATCH_BYTES = 64 << 10
_NEWEST_FILES = 500  # of a larger tree, these tell its main languages
_GIT_FILES = 4000  # git is asked about the newest, as many as it remembers to be clean
_START_SECONDS = 1.0  # so that a program which searches once and ends starts no further worker
_QUIET_SECONDS = 0.25  # after a search, since the calls of one turn come close together
_SECONDS_BETWEEN_PASSES = 60.0
# By `FileKind`, about how often a byte of such a file is in an answer, beside one of source.
# Data counts as docs.
_LIKELIHOOD = (1, 1 / 4, 1 / 16, 0, 0)
_UNLIMITED = Budget(None, CancelToken())

# A process cannot raise its priority again, so work that nobody waits for has its own.
BACKGROUND_WORKERS = [
    ParserWorker(STORE, idle_seconds=3, low_priority=True)
    for _ in range(min(os.cpu_count() or 1, 4))
]


class _Passes:
    """Those over one tree. It holds the tree weakly, since dropping a workspace closes it."""

    def __init__(self, tree: OpenTree) -> None:
        self.thread: threading.Thread | None = None
        self.next_pass = self.last_search = 0.0
        self._tree: OpenTree = proxy(tree)
        self._allowance = Allowance(_MAX_PARSED_BYTES)
        self._read: set[Stamp | None] = set()  # the versions whose facts were read

    def run(self, access: Access, uses_git: bool, is_warm_up: bool) -> None:
        time.sleep(0 if is_warm_up else _START_SECONDS)
        sizes, is_whole = _files_in_order(self._tree, access, uses_git)
        if is_warm_up:  # the worker that searches wait for starts, and loads the main grammars
            self._parse(access, product((False, True), [_samples(sizes)]), WORKER)
        if is_whole:
            STORE.capacity = _STORE_BYTES
            # The threads take from one iterator, which must not be a generator.
            work = product((False, True), _batches(sizes))
            threads = [_start(self._parse, access, work, it) for it in BACKGROUND_WORKERS]
            for thread in filter(None, threads):
                thread.join()

    def _parse(
        self, access: Access, work: Iterator[tuple[bool, list[str]]], worker: ParserWorker
    ) -> None:
        """Each piece of `work` says whether facts or outlines are wanted, and of which files."""
        for for_facts, paths in work:
            while (wait := self.last_search + _QUIET_SECONDS - time.monotonic()) > 0:
                time.sleep(wait)
            if self._allowance.bytes_left <= 0 or not self._tree.is_open:
                return
            documents = Documents(self._tree.root, access.allows)
            batch = [documents[path] for path in paths]
            if not for_facts:
                documents.parse([(it, WHOLE) for it in batch], _UNLIMITED, self._allowance, worker)
            elif STORE.size < _FULL_BYTES:
                new = [d for d in batch if d.has_imports and d.current_stamp() not in self._read]
                documents.read_facts(new, _UNLIMITED, self._allowance, worker)
                self._read.update(document.stamp for document in new)


_passes: WeakKeyDictionary[OpenTree, _Passes] = WeakKeyDictionary()


def parse_ahead(context: SearchContext, is_warm_up: bool = False) -> None:
    """Call it when symbols are asked for, or soon will be. Nothing else starts a pass."""
    if not (context.resident or is_warm_up):
        return
    passes = _passes.get(context.tree) or _passes.setdefault(context.tree, _Passes(context.tree))
    passes.last_search = now = time.monotonic()
    if now >= passes.next_pass and not (passes.thread and passes.thread.is_alive()):
        passes.next_pass = now + _SECONDS_BETWEEN_PASSES
        access = Access(context.access.folders, context.access.rules)  # it adds nothing to `seen`
        passes.thread = _start(passes.run, access, context.defaults.git_status, is_warm_up)


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread | None:
    def run() -> None:
        with suppress(SurefindError, OSError, ReferenceError):  # the tree is closed or gone
            work(*arguments)

    thread = threading.Thread(None, run, "surefind-ahead", daemon=True)
    with suppress(RuntimeError):  # there are no threads left
        thread.start()
        return thread
    return None


def _batches(sizes: dict[str, int]) -> list[list[str]]:
    batches: dict[int, list[str]] = {}
    total = 0
    for path, size in sizes.items():
        batches.setdefault(total // _BATCH_BYTES, []).append(path)
        total += size
    return list(batches.values())


def _samples(sizes: dict[str, int]) -> list[str]:
    """A file of middling size for each language that has a fiftieth of them."""
    groups: dict[object, list[str]] = {}
    for path in sorted(sizes, key=sizes.__getitem__):
        groups.setdefault(language_of(path), []).append(path)
    return [own[len(own) // 2] for own in groups.values() if 50 * len(own) >= len(sizes)]


def _likelihood(path: str) -> float:
    return _LIKELIHOOD[max(kind_of(path), FileKind.DOCS * path.endswith(DATA_FILES))]


def _files_in_order(tree: OpenTree, access: Access, uses_git: bool) -> tuple[dict[str, int], bool]:
    """The files to parse with their sizes, and whether those are all or only the newest.

    Files in use and changed ones come first. Then come large ones, source before the rest: they
    are the likeliest to match, and a search would wait longest for them.
    """
    is_ready = tree.is_open and tree.engines.wait_ready(_SECONDS_BETWEEN_PASSES)
    if not is_ready or (status := tree.engines.status()).state == "live":
        return {}, False
    scopes, budget = resolve_scopes(tree.root, tree.root, ()), _UNLIMITED
    selection = Selection(cwd=tree.root, scopes=scopes)
    most = _NEWEST_FILES if status.indexed_files > _MAX_FILES else None
    listing = tree.engines.run(
        scopes, budget, lambda engine, *_: engine.list_files(selection, "newest", 0, most, budget)
    )
    sizes = {}
    for path in filter(language_of, listing.paths):
        with suppress(OSError):
            info = lstat(absolute := os.path.join(tree.root, path))
            # Reading a file that is kept in the cloud would download it.
            may_read = access.allows(absolute) and not is_placeholder(info)
            if may_read and is_worth_parsing_ahead(path, info.st_size):
                sizes[path] = info.st_size
    # This also spares a search its first look at these files in git's index.
    newest = {os.path.join(tree.root, it): it for it in islice(sizes, _GIT_FILES) if uses_git}
    first = {*tree.ranker.in_use(), *map(newest.get, tree.git.lookup([*newest], budget).statuses)}
    order = sorted(sizes, key=lambda path: (path not in first, -sizes[path] * _likelihood(path)))
    return {path: sizes[path] for path in order}, not most and listing.total <= _MAX_FILES
