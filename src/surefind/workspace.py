"""The library's front door: one tree, searched many times."""

import os
import time
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self, TypeAlias

import msgspec

from .access import OPEN, Access
from .answer.code import answer_code
from .answer.definition import answer_definition
from .answer.grep import GrepAnswers
from .cancel import CancelToken
from .config import Config
from .errors import ConfigError
from .hints import EXPLAINER
from .options import (
    CodeOptions,
    DefinitionOptions,
    Dialect,
    GlobOptions,
    GlobOrder,
    GrepMode,
    GrepOptions,
    OutlineOptions,
    Page,
    PagedOptions,
    ScopedOptions,
    SearchKind,
    SearchOptions,
    UseList,
)
from .options.declaration import as_text
from .results import (
    CodeResult,
    DefinitionResult,
    GlobResult,
    GrepResult,
    OutlineResult,
    SearchResult,
    Status,
)
from .search.by_name import FuzzyResults, GlobResults
from .search.context import OpenTree, SearchContext
from .search.outline import outline_of
from .search.parse_ahead import parse_ahead
from .search.result_set import ResultSet
from .search.selection import real_directory, run_located

PathLike: TypeAlias = str | os.PathLike[str]
RESULT_SETS: dict[type, type[ResultSet[Any, Any]]] = {
    GrepOptions: GrepAnswers,
    GlobOptions: GlobResults,
    SearchOptions: FuzzyResults,
}


class Workspace:
    """Opens at once and indexes in the background. Searches are right from the start.

    Any thread may call any method. In every search, `cwd` is where relative paths and globs with
    a `/` start, and what is searched if no path is given; it defaults to the root.
    """

    def __init__(
        self, root: PathLike, config: Config | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.root = real_directory(as_text("root", root), "the root")
        self.config = _checked(Config() if config is None else config)
        self._access = OPEN
        self._tree = OpenTree(self.root, self.config, clock)

    @classmethod
    def without_index(cls, root: PathLike, config: Config, reason: str) -> Self:
        """A workspace that walks the tree for each search, and gives `reason` for doing so."""
        workspace = cls(root, msgspec.structs.replace(config, enabled=False))
        workspace._tree.no_index_reason = reason
        return workspace

    def grep(
        self,
        pattern: str | Sequence[str],
        path: PathLike | Sequence[PathLike] | None = None,
        include: str | Sequence[str] | None = None,
        limit: int | None = 250,
        cursor: str | None = None,
        *,
        ignore_case: bool = False,
        smart_case: bool = False,
        fixed_string: bool = False,
        whole_word: bool = False,
        multiline: bool = False,
        types: str | Sequence[str] | None = None,
        hidden: bool = False,
        no_ignore: bool = False,
        context: int = 0,
        before: int | None = None,
        after: int | None = None,
        max_count: int | None = None,
        mode: GrepMode = "lines",
        changed_only: bool = False,
        definitions_only: bool = False,
        annotate: bool = True,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
        invert: bool = False,
        follow: bool = False,
        text: bool = False,
        encoding: str | None = None,
        changed_since: str | None = None,
        symbols: bool = False,
        auto_context: bool = False,
        deep_hints: bool = False,
        skip_bad_paths: bool = False,
        exclude: str | Sequence[str] | None = None,
        skip_tests: bool = False,
        excerpts: bool = False,
        overview: bool = False,
        short_page: bool = False,
    ) -> GrepResult:
        """The lines that ripgrep finds, with the files in use first. `limit=None` gives all."""
        options = GrepOptions.among(locals() | {"context": context or None})
        return self.results(options, cwd, cancel).page(options.limit, options.cursor)

    def glob(
        self,
        pattern: str,
        path: PathLike | Sequence[PathLike] | None = None,
        limit: int | None = 100,
        order: GlobOrder = "modified",
        cursor: str | None = None,
        *,
        changed_only: bool = False,
        annotate: bool = True,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
        changed_since: str | None = None,
        deep_hints: bool = False,
    ) -> GlobResult:
        """The files that fit a glob, hidden and ignored ones too. "modified" is oldest first."""
        options = GlobOptions.among(locals())
        return self.results(options, cwd, cancel).page(options.limit, options.cursor)

    def search(
        self,
        query: str,
        kind: SearchKind = "files",
        limit: int | None = 20,
        cursor: str | None = None,
        *,
        path: PathLike | None = None,
        changed_only: bool = False,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
        changed_since: str | None = None,
        deep_hints: bool = False,
    ) -> SearchResult:
        """The paths that best fit some words, despite typos. Like grep, it skips ignored files."""
        options = SearchOptions.among(locals())
        return self.results(options, cwd, cancel).page(options.limit, options.cursor)

    def search_code(
        self,
        query: str,
        path: PathLike | Sequence[PathLike] | None = None,
        limit: int = 10,
        *,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        skip_tests: bool = False,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> CodeResult:
        """The definitions or passages that best answer some words, a question or a bug report."""
        options = CodeOptions.among(locals())
        return run_located(answer_code, self.context(options, cwd, cancel), options)

    def definition(
        self,
        name: str | Sequence[str],
        path: PathLike | Sequence[PathLike] | None = None,
        limit: int | None = 5,
        *,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
        deep_hints: bool = False,
        dialect: Dialect = "python",
        related: bool = False,
        uses: UseList = "some",
        cursor: str | None = None,
    ) -> DefinitionResult:
        """The definitions of plain or qualified names, best first, or those at a `path:line`."""
        options = DefinitionOptions.among(locals())
        return run_located(answer_definition, self.context(options, cwd, cancel, dialect), options)

    def outline(
        self,
        path: PathLike,
        *,
        cwd: PathLike | None = None,
        time_budget_ms: int | None = None,
        cancel: CancelToken | None = None,
    ) -> OutlineResult:
        """Every definition in a file, in order, or a folder's subfolders and main files."""
        options = OutlineOptions.among(locals())
        return outline_of(self.context(options, cwd, cancel), options)

    def results(
        self,
        options: PagedOptions[Page],
        cwd: PathLike | None = None,
        cancel: CancelToken | None = None,
        dialect: Dialect = "python",
    ) -> ResultSet[Any, Page]:
        """A search's result set, to page or stream. `dialect` chooses how its hints are put."""
        return RESULT_SETS[type(options)](self.context(options, cwd, cancel, dialect), options)

    def context(
        self,
        options: ScopedOptions,
        cwd: PathLike | None = None,
        cancel: CancelToken | None = None,
        dialect: Dialect = "python",
    ) -> SearchContext:
        """What one search starts from. A front end's tools work with it directly."""
        start = None if cwd is None else as_text("cwd", cwd)
        return SearchContext(
            self._tree, self.config, options, start, cancel, dialect, EXPLAINER, self._access
        )

    def with_defaults(self, defaults: Config) -> Self:
        """The same index, for a caller with other preferences. Closing either closes both."""
        if defaults == self.config:
            return self
        other = copy(self)
        other.config = defaults
        return other

    def with_access(self, access: Access) -> Self:
        """The same index, for a caller who may be shown less. Closing either closes both."""
        other = copy(self)
        other._access = access
        return other

    def record_access(self, path: PathLike) -> None:
        """Count one use of a file towards its rank."""
        self._tree.require_open()
        if self.config.frecency:
            self._tree.ranker.record(os.path.join(self.root, as_text("path", path)))

    def warm_up(self) -> None:
        """Start in the background what the first searches with symbols would have to wait for."""
        parse_ahead(self.context(ScopedOptions()), is_warm_up=True)

    def wait_ready(self, timeout: float | None = None) -> bool:
        """Wait until the index has caught up. False if it is still being built by then."""
        self._tree.require_open()
        return self._tree.engines.wait_ready(timeout)

    def rescan(self) -> None:
        """Forget the index and build it again, after a change that no event or stamp shows."""
        self._tree.require_open()
        self._tree.engines.rescan()

    def status(self) -> Status:
        if not self._tree.is_open:
            return Status(root=self.root, state="closed", freshness="live")
        status = self._tree.engines.status()
        status.memory_bytes += self._tree.git.memory_bytes
        status.detail = self._tree.no_index_reason or status.detail
        return status

    def close(self) -> None:
        """Free the memory, the thread and the watches. Searches under way still finish."""
        self._tree.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _checked(config: Config) -> Config:
    """Building a `Config` checks no values, but converting one does."""
    try:
        return msgspec.convert(msgspec.to_builtins(config), type(config))
    except (msgspec.ValidationError, TypeError) as error:
        raise ConfigError(str(error)) from None
