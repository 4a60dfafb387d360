"""What one search has to work with, and what it has failed to tell so far."""

import time
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import NamedTuple, TypeVar

from ..access import OPEN, Access
from ..cancel import Budget, CancelToken
from ..config import Config
from ..engine.base import Engine, Hits, Searched
from ..engine.gated import GatedEngine
from ..engine.request import Scope
from ..errors import PathError, PatternError
from ..index.engines import TreeFacts
from ..options import Dialect, GlobOptions, GrepOptions, ScopedOptions, SearchOptions
from ..results import Coverage, GitStatus, Hint, Reason
from ..symbols.documents import Documents
from ..system.stamps import Stamp
from .coverage import coverage_of
from .open_tree import OpenTree
from .scope import MissingPathError

T = TypeVar("T")


class Explainer(NamedTuple):
    """Says why a search found nothing, or failed. It searches again, so it is handed in."""

    grep_hints: Callable[["SearchContext", GrepOptions, Hits], list[Hint]]
    glob_hints: Callable[["SearchContext", GlobOptions, list[str]], list[Hint]]
    fuzzy_hints: Callable[["SearchContext", SearchOptions, int], list[Hint]]
    explain_missing_path: Callable[["SearchContext", str, MissingPathError], PathError]
    with_fix: Callable[[PatternError], PatternError]


class SearchContext:
    cwd: str  # absolute, with links resolved
    scopes: tuple[Scope, ...]
    engine: Engine  # set by `run`

    def __init__(
        self,
        tree: OpenTree,
        defaults: Config,
        options: ScopedOptions,
        cancel: CancelToken | None,
        dialect: Dialect,
        explain: Explainer,
        access: Access = OPEN,
        max_text_bytes: int | None = None,
    ) -> None:
        tree.require_open()
        self.tree = tree
        self.root = tree.root
        self.defaults = defaults
        self.dialect = dialect
        self.access = access
        self.explain = explain
        self.max_text_bytes = max_text_bytes  # if the answer is to be a model's text
        self.documents = Documents(tree.root, access.allows)
        self.absolute = self.documents.absolute
        allowed = options.time_budget_ms
        allowed = defaults.time_budget_ms if allowed is None else allowed
        deadline = None if allowed is None else time.monotonic() + allowed / 1000
        self.budget = Budget(deadline, cancel or CancelToken())
        self.resident: TreeFacts | None = None  # set by `run`
        self.is_absent_elsewhere = False  # nothing matched, nor in the files that were left out
        self.warnings: list[str] = []
        self.bad_paths: list[tuple[str, int]] = []  # named paths that were passed over, by errno
        self.unjudged: dict[str, Reason] = {}  # files that a filter could neither keep nor drop

    def run(self, work: Callable[[], T]) -> T:
        """Call `work` with an engine that has seen every finished write in the scopes."""

        def start(engine: Engine, resident: TreeFacts | None, lacks: list[str]) -> T:
            if not self.access.is_open:
                engine = GatedEngine(engine, self.access, self.absolute, self._warn_of_denied)
            self.engine, self.resident = engine, resident
            self.warn(lacks)
            return work()

        try:
            return self.tree.engines.run(self.scopes, self.budget, start)
        except PatternError as error:
            raise self.explain.with_fix(error) from None

    def aside(self) -> "SearchContext":
        """For a further search, such as a hint's, whose gaps are not the answer's."""
        other = copy(self)
        other.warnings, other.unjudged = [], {}
        return other

    def warn(self, warnings: Iterable[str | None]) -> None:
        for text in warnings:
            if text and text not in self.warnings:
                self.warnings.append(text)

    def git_statuses(self, stamps: Mapping[str, Stamp | None]) -> dict[str, GitStatus]:
        """By path. A stamp that the search has just taken spares git's cache its own stat."""
        if not (stamps and self.defaults.git_status):
            return {}
        files = list(map(self.absolute, stamps))
        is_flat = self.resident and self.resident.lacks_inner_repositories(files)
        found = self.tree.git.lookup(
            files,
            self.budget,
            flat_root=self.root if is_flat else None,
            stamps=dict(zip(files, stamps.values(), strict=True)),
        )
        if found.unknown:
            self.warn(found.warnings())
        marks = zip(stamps, map(found.statuses.get, files), strict=True)
        return {path: status for path, status in marks if status}

    def coverage(self, *searches: Searched) -> Coverage:
        return coverage_of(searches, self.bad_paths, self.unjudged)

    def _warn_of_denied(self, count: int, earlier: int) -> None:
        files = f"{count:,}{' more' if earlier else ''} file{'s' if count > 1 else ''}"
        self.warn([f"an access rule left out {files}, unread; nothing here says what is in them"])
