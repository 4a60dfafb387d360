"""Parsing a tree's files in the background, so that a search finds their outlines and facts."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from weakref import WeakKeyDictionary, ref

from ..cancel import Budget, CancelToken
from ..engine.request import Selection
from ..errors import SurefindError
from ..symbols.documents import WHOLE, Allowance, Documents
from ..symbols.languages import is_worth_parsing_ahead
from ..symbols.store import STORE
from ..symbols.worker_client import ParserWorker
from ..system.reading import lstat
from ..system.stamps import Stamp, is_placeholder
from .context import SearchContext
from .file_kinds import kind_of
from .open_tree import OpenTree
from .scope import resolve_scopes

# Of a larger tree, the cache could hold too small a share to be worth its memory.
_MAX_FILES = 20_000
_MAX_PARSED_BYTES = 192 << 20  # in all the passes over one tree: about a minute of CPU time
_MAX_OUTLINE_BYTES = 32 << 20
_STORE_BYTES = 40 << 20  # once a tree is parsed ahead
_BATCH_FILES = 32
_START_SECONDS = 1.0  # so that a program which searches once and ends starts no second worker
_QUIET_SECONDS = 0.05
_SECONDS_BETWEEN_PASSES = 60.0

# A process cannot raise its priority again, so work that nobody waits for has its own.
BACKGROUND_WORKER = ParserWorker(STORE, idle_seconds=3, low_priority=True)


@dataclass
class _Progress:
    allowance: Allowance = field(default_factory=lambda: Allowance(_MAX_PARSED_BYTES))
    thread: threading.Thread | None = None
    next_pass: float = 0.0
    last_search: float = 0.0
    read: set[Stamp | None] = field(default_factory=set)  # the versions whose facts were read


_progress: WeakKeyDictionary[OpenTree, _Progress] = WeakKeyDictionary()


def parse_ahead(context: SearchContext) -> None:
    """Call it when symbols are asked for. Only such a search starts a pass over the tree."""
    if not context.resident:
        return
    progress = _progress.get(context.tree) or _progress.setdefault(context.tree, _Progress())
    progress.last_search = now = time.monotonic()
    if now >= progress.next_pass and not (progress.thread and progress.thread.is_alive()):
        progress.next_pass = now + _SECONDS_BETWEEN_PASSES
        arguments = ref(context.tree), context.root, progress
        progress.thread = threading.Thread(None, _run, "surefind-ahead", arguments, daemon=True)
        with suppress(RuntimeError):  # there are no threads left
            progress.thread.start()


def _run(tree: "ref[OpenTree]", root: str, progress: _Progress) -> None:
    """It holds the tree weakly, since dropping a workspace closes it."""
    time.sleep(_START_SECONDS)
    try:
        files = _files_in_order(tree())
    except (SurefindError, OSError):  # it was closed or removed
        return
    room, STORE.capacity = _MAX_OUTLINE_BYTES, _STORE_BYTES
    for for_facts, start in product((False, True), range(0, len(files), _BATCH_FILES)):
        while (wait := progress.last_search + _QUIET_SECONDS - time.monotonic()) > 0:
            time.sleep(wait)
        if min(room, progress.allowance.bytes_left) <= 0 or not _is_open(tree()):
            return
        documents, budget = Documents(root, _is_on_disk), Budget(None, CancelToken())
        batch = [documents[path] for path in files[start : start + _BATCH_FILES]]
        if not for_facts:
            needs = [(it, WHOLE) for it in batch if is_worth_parsing_ahead(it.path, it.size)]
            documents.parse(needs, budget, progress.allowance, BACKGROUND_WORKER)
            room -= sum(document.outline_bytes for document in batch)
        elif STORE.size < _MAX_OUTLINE_BYTES:
            new = [it for it in batch if it.has_imports and it.current_stamp() not in progress.read]
            documents.read_facts(new, budget, progress.allowance, BACKGROUND_WORKER)
            progress.read.update(document.stamp for document in new)


def _is_on_disk(path: str) -> bool:
    """Reading a file that is kept in the cloud would download it."""
    try:
        return not is_placeholder(lstat(path))
    except OSError:
        return False


def _is_open(tree: OpenTree | None) -> bool:
    return tree is not None and tree.is_open


def _files_in_order(tree: OpenTree | None) -> list[str]:
    """Files in use, then source, then the rest; of each kind, the newest first."""
    if not (tree and tree.is_open and tree.engines.wait_ready(_SECONDS_BETWEEN_PASSES)):
        return []
    status = tree.engines.status()
    if status.state == "live" or status.indexed_files > _MAX_FILES:
        return []
    scopes, budget = resolve_scopes(tree.root, tree.root, ()), Budget(None, CancelToken())
    selection = Selection(cwd=tree.root, scopes=scopes)
    listing = tree.engines.run(
        scopes, budget, lambda engine, *_: engine.list_files(selection, "newest", 0, None, budget)
    )
    in_use = set(tree.ranker.in_use())
    return sorted(listing.paths, key=lambda path: (path not in in_use, kind_of(path)))
