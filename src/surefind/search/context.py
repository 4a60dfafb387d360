"""What all the searches of a tree share, and what one has to work with and has failed to tell."""

import errno
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from itertools import repeat
from typing import NamedTuple, TypeVar, get_args

from ..access import Access
from ..cancel import Budget, CancelToken
from ..config import Config, IndexConfig
from ..engine.base import Engine, Hits, Scope, Searched, Selection
from ..engine.gated import GatedEngine
from ..errors import ClosedError, MissingPathError, PathError, PatternError
from ..frecency import Ranker
from ..git import GitStatuses
from ..index.engines import Engines, TreeFacts
from ..options import Dialect, GlobOptions, GrepOptions, ScopedOptions, SearchOptions
from ..path_format import PathFormatter
from ..results import Coverage, GitStatus, Hint, Reason, Skipped
from ..symbols.document import Document
from ..symbols.documents import WHOLE, Allowance, Documents
from ..system.stamps import Stamp
from .cursor import Cursors

T = TypeVar("T")

_MAX_SKIPPED = 30
_DENIALS = (errno.EACCES, errno.EPERM)


class OpenTree:
    def __init__(self, root: str, config: Config, clock: Callable[[], float]) -> None:
        self.root = root
        self.no_index_reason: str | None = None  # if its opener knows better than the engine
        self.cursors = Cursors()
        self.ranker = Ranker(root, clock)
        self.git = GitStatuses()
        warm = partial(self.git.warm, root) if config.git_status else tuple
        self.engines = Engines(root, config.part(IndexConfig), warm)
        self._closer = weakref.finalize(self, _release, self.engines, self.ranker)

    @property
    def is_open(self) -> bool:
        return self._closer.alive

    def require_open(self) -> None:
        if not self._closer.alive:
            raise ClosedError(f"the workspace for {self.root} is closed")

    def close(self) -> None:
        self._closer()
        self.git.close()


def _release(engines: Engines, ranker: Ranker) -> None:
    """The garbage collector can run this on any thread, so it leaves git's lock alone."""
    engines.close()
    ranker.close()


class Explainer(NamedTuple):
    """Says why a search found nothing, or failed. It searches again, so it is handed in."""

    grep_hints: Callable[["SearchContext", GrepOptions, Hits], list[Hint]]
    glob_hints: Callable[["SearchContext", GlobOptions, list[str]], list[Hint]]
    fuzzy_hints: Callable[["SearchContext", SearchOptions, int], list[Hint]]
    explain_missing_path: Callable[["SearchContext", MissingPathError], PathError]
    with_fix: Callable[[PatternError], PatternError]


class SearchContext:
    cwd: str  # absolute, with links resolved
    scopes: tuple[Scope, ...]
    engine: Engine  # set by `run`
    # A front end sets these three before the search starts.
    format_path: PathFormatter = str
    max_text_bytes: int | None = None  # if the answer is to be a model's text
    skip: Callable[[str], bool] | None = None  # files to leave out, such as the command's output

    def __init__(
        self,
        tree: OpenTree,
        defaults: Config,
        options: ScopedOptions,
        given_cwd: str | None,
        cancel: CancelToken | None,
        dialect: Dialect,
        explain: Explainer,
        access: Access,
    ) -> None:
        tree.require_open()
        self.tree = tree
        self.root = tree.root
        self.defaults = defaults
        self.given_cwd = given_cwd or tree.root
        self.dialect = dialect
        self.access = access
        self.explain = explain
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

    def selection(self, *globs: str) -> Selection:
        """The files of a default grep of the scopes, or with `globs`, those that fit them."""
        return Selection(cwd=self.cwd, scopes=self.scopes, globs=globs)

    def parse_whole(self, *documents: Document) -> dict[Document, str]:
        """Returns those that got no outline, with the reason."""
        return self.documents.parse(zip(documents, repeat(WHOLE)), self.budget, Allowance())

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
        """What these searches have missed, and the filters since."""
        errors, reasons = dict(self.bad_paths), set(self.unjudged.values())
        for search in searches:
            errors.update(search.outcome.errors)
            if search.outcome.timed_out:
                reasons.add("time-budget")
            if search.outcome.tree_changed:
                reasons.add("tree-changed")
        codes: dict[str, str] = {**self.unjudged}
        for path, code in errors.items():
            reasons.add("permission-denied" if code in _DENIALS else "read-error")
            codes[path] = errno.errorcode.get(code, "EIO")
        return Coverage(
            complete=not reasons,
            reasons=[reason for reason in get_args(Reason) if reason in reasons],
            skipped=[Skipped(path or ".", codes[path]) for path in sorted(codes)[:_MAX_SKIPPED]],
            skipped_count=len(codes),
        )

    def _warn_of_denied(self, count: int, earlier: int) -> None:
        files = f"{count:,}{' more' if earlier else ''} file{'s' if count > 1 else ''}"
        self.warn([f"an access rule left out {files}, unread; nothing here says what is in them"])
