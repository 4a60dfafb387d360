"""A search's results in rank order, to be read a page at a time or as a stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from ..options import Page, PagedOptions
from .context import SearchContext
from .cursor import GivenLines, Position, Ranking
from .selection import locate

Options = TypeVar("Options", bound=PagedOptions[Any])

# Of a search during which a folder was moved. After these, its coverage says so.
_RETRIES = 2


class ResultSet(ABC, Generic[Options, Page]):
    """For one thread. The tree is searched when the first results are asked for."""

    def __init__(self, context: SearchContext, options: Options) -> None:
        self.context = context
        self.options = options
        self._start()

    def page(self, limit: int | None, cursor: str | None = None) -> Page:
        """At most `limit` results, from the start or from an earlier page's `next_cursor`."""
        cursors = self.context.tree.cursors
        position = None if cursor is None else cursors.read(cursor, self._identity())
        page = self._page(limit, position)
        for _ in range(_RETRIES):
            if "tree-changed" not in page.coverage.reasons or self.context.budget.is_spent():
                break
            self._start()
            page = self._page(limit, position)
        return page

    def stream(self) -> Iterator[Page]:
        """All the results, in parts that are small enough to hold."""
        yield self.page(None, self.options.cursor)

    def _page(self, limit: int | None, position: Position | None) -> Page:
        return self.context.run(lambda: self._search(limit, position))

    @abstractmethod
    def _search(self, limit: int | None, position: Position | None) -> Page: ...

    def _start(self) -> None:
        """Forget what has been found, and look the paths up."""
        self.context.unjudged.clear()
        self.context.documents.clear()
        locate(self.context, self.options)

    def _cursor(
        self, ranking: Ranking, path: str = "", mark: int = 0, given: GivenLines = ()
    ) -> str:
        return self.context.tree.cursors.make(self._identity(), ranking, path, mark, given)

    def _identity(self) -> object:
        return self.context.cwd, self.options.identity()
