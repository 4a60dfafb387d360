"""Parsing a tree's files in the background, so that a search finds their outlines and facts."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from weakref import WeakKeyDictionary, ref

from ..access import Access
from ..cancel import Budget, CancelToken
from ..engine.request import Selection
from ..errors import SurefindError
from ..symbols.document import Document
from ..symbols.documents import WHOLE, Allowance, Documents
from ..symbols.languages import Language, is_worth_parsing_ahead, language_of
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
_MAX_PARSED_BYTES = 192 << 20  # in all the passes over one tree: one to two minutes of CPU time
_MAX_OUTLINE_BYTES = 32 << 20
_STORE_BYTES = 40 << 20  # once a tree is parsed ahead
_BATCH_FILES = 32
_NEWEST_FILES = 500  # git is asked about these, since a changed file is a recent one
_SAMPLE_BYTES = 100_000  # a search may have to wait for this parse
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


def parse_ahead(context: SearchContext, is_warm_up: bool = False) -> None:
    """Call it when symbols are asked for, or soon will be. Nothing else starts a pass."""
    if not (context.resident or is_warm_up):
        return
    progress = _progress.get(context.tree) or _progress.setdefault(context.tree, _Progress())
    progress.last_search = now = time.monotonic()
    if now >= progress.next_pass and not (progress.thread and progress.thread.is_alive()):
        progress.next_pass = now + _SECONDS_BETWEEN_PASSES
        access = Access(context.access.folders, context.access.rules)  # it adds nothing to `seen`
        arguments = ref(context.tree), access, context.defaults.git_status, progress, is_warm_up
        progress.thread = threading.Thread(None, _run, "surefind-ahead", arguments, daemon=True)
        with suppress(RuntimeError):  # there are no threads left
            progress.thread.start()


def _run(
    tree: "ref[OpenTree]", access: Access, uses_git: bool, progress: _Progress, is_warm_up: bool
) -> None:
    """It holds the tree weakly, since dropping a workspace closes it."""
    time.sleep(0 if is_warm_up else _START_SECONDS)
    try:
        root, files, is_whole = _files_in_order(tree(), uses_git)
    except (SurefindError, OSError):  # it was closed or removed
        return
    budget = Budget(None, CancelToken())

    def documents_of(paths: list[str]) -> tuple[Documents, list[Document]]:
        documents = Documents(root, lambda path: _is_on_disk(path) and access.allows(path))
        return documents, [documents[path] for path in paths]

    if is_warm_up:  # the worker that searches wait for starts, and loads the main grammars
        documents, batch = documents_of(_samples(files))
        allowance = Allowance(file_bytes=_SAMPLE_BYTES)
        documents.parse([(it, WHOLE) for it in batch], budget, allowance)
        documents.read_facts(batch, budget, allowance)
    if not is_whole:
        return
    room, STORE.capacity = _MAX_OUTLINE_BYTES, _STORE_BYTES
    for for_facts, start in product((False, True), range(0, len(files), _BATCH_FILES)):
        while (wait := progress.last_search + _QUIET_SECONDS - time.monotonic()) > 0:
            time.sleep(wait)
        if min(room, progress.allowance.bytes_left) <= 0 or not _is_open(tree()):
            return
        documents, batch = documents_of(files[start : start + _BATCH_FILES])
        if not for_facts:
            needs = [(it, WHOLE) for it in batch if is_worth_parsing_ahead(it.path, it.size)]
            documents.parse(needs, budget, progress.allowance, BACKGROUND_WORKER)
            room -= sum(document.outline_bytes for document in batch)
        elif STORE.size < _MAX_OUTLINE_BYTES:
            new = [it for it in batch if it.has_imports and it.current_stamp() not in progress.read]
            documents.read_facts(new, budget, progress.allowance, BACKGROUND_WORKER)
            progress.read.update(document.stamp for document in new)


def _samples(files: list[str]) -> list[str]:
    """Two files of each language that has a tenth of them, since one may be too large."""
    groups: dict[Language | None, list[str]] = {}
    for path in files:
        groups.setdefault(language_of(path), []).append(path)
    main = (own for language, own in groups.items() if language and 10 * len(own) >= len(files))
    return [path for own in main for path in own[:2]]


def _is_on_disk(path: str) -> bool:
    """Reading a file that is kept in the cloud would download it."""
    try:
        return not is_placeholder(lstat(path))
    except OSError:
        return False


def _is_open(tree: OpenTree | None) -> bool:
    return tree is not None and tree.is_open


def _files_in_order(tree: OpenTree | None, uses_git: bool) -> tuple[str, list[str], bool]:
    """The root, its files, and whether those are all: of a large tree, only the newest are given.

    Files in use and changed ones come first, then source, then the rest; of each, the newest first.
    """
    is_ready = tree and tree.is_open and tree.engines.wait_ready(_SECONDS_BETWEEN_PASSES)
    if not (tree and is_ready) or (status := tree.engines.status()).state == "live":
        return "", [], False
    scopes, budget = resolve_scopes(tree.root, tree.root, ()), Budget(None, CancelToken())
    selection = Selection(cwd=tree.root, scopes=scopes)
    most = _NEWEST_FILES if status.indexed_files > _MAX_FILES else None
    listing = tree.engines.run(
        scopes, budget, lambda engine, *_: engine.list_files(selection, "newest", 0, most, budget)
    )
    paths, is_whole = listing.paths, not most and listing.total <= _MAX_FILES
    newest = {os.path.join(tree.root, path): path for path in paths[:_NEWEST_FILES] if uses_git}
    first = {*tree.ranker.in_use(), *map(newest.get, tree.git.lookup([*newest], budget).statuses)}
    return tree.root, sorted(paths, key=lambda path: (path not in first, kind_of(path))), is_whole
