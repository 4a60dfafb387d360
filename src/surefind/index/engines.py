"""Choosing the engine for each search: the kernel, or ripgrep if the kernel is missing or fails."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from ..cancel import Budget
from ..config import IndexConfig
from ..engine.base import Engine, Scope
from ..results import Status
from ..system.memory import release_when_quiet

T = TypeVar("T")


class TreeFacts(Protocol):
    """What a resident tree knows that would otherwise take a look at the disk."""

    def count_modified_in(self, second: int) -> int: ...
    def lacks_inner_repositories(self, files: list[str]) -> bool: ...


# Gets the engine, the tree if it is resident, and a list of warnings.
Search = Callable[[Engine, TreeFacts | None, list[str]], T]


class Engines:
    def __init__(self, root: str, config: IndexConfig, on_ready: Callable[[], object]) -> None:
        self._root = root
        self._problem = ""
        self._closed = False
        try:
            from .._kernel import PanicError
            from .indexer import Indexer
        except ImportError as error:
            self._indexer = None
            self._problem = f"surefind's kernel cannot be imported ({error})"
        else:
            self._panic = PanicError
            self._new_indexer = partial(Indexer, root, config, on_ready)
            self._indexer = self._new_indexer()

    def run(self, scopes: Sequence[Scope], budget: Budget, search: Search[T]) -> T:
        problem = self._problem
        if indexer := self._indexer:
            started = time.monotonic()
            try:
                engine = indexer.begin_search(scopes, budget)
                return search(engine, engine.tree, [])
            except self._panic as error:
                problem = str(error)
            finally:
                indexer.end_search()
                release_when_quiet(time.monotonic() - started)
            # A panic may have left the tree half changed.
            indexer.stop(problem)
        from ..engine.ripgrep.engine import RipgrepEngine

        return search(RipgrepEngine(), None, [f"{problem}, so ripgrep answered, without an index"])

    def wait_ready(self, timeout: float | None) -> bool:
        return self._indexer.wait_ready(timeout) if self._indexer else True

    def rescan(self) -> None:
        if self._indexer:
            fresh = self._new_indexer()
            replaced, self._indexer = self._indexer, fresh
            replaced.stop("the index is being built again")
            if self._closed:
                self.close()

    def hold_vcs_folders(self) -> None:
        """From now on index `.git` and its like too, for callers that search inside them."""
        if self._indexer:
            self._indexer.hold_vcs_folders()

    def status(self) -> Status:
        if self._indexer:
            return self._indexer.status()
        return Status(root=self._root, state="live", freshness="live", detail=self._problem)

    def close(self) -> None:
        self._closed = True
        if self._indexer:
            self._indexer.stop("the workspace is closed")
