"""A grep's results: files in rank order, and their lines in order."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import cast

from msgspec.structs import replace

from ..engine.base import Candidates, Hits, RowFormat
from ..errors import UsageError
from ..options import GrepOptions
from ..results import GrepResult
from ..system.memory import release_when_quiet
from .cursor import Position
from .file_kinds import is_test
from .filters import changed_among, only_definitions, subset
from .grep_page import PageLines, add_context, mark_lines, parts_of, read_page, result_of, total_of
from .order import FileOrder
from .overview import without_lines
from .result_set import ResultSet
from .selection import glob_warnings, selection_of

# A stream holds this many matches at once.
STREAM_LINES = 20_000
# It searches few files at first, for a reader that wants only the start.
_FIRST_BATCH_FILES = 16
_LARGEST_BATCH_FILES = 4096


class GrepResults(ResultSet[GrepOptions, GrepResult]):
    """For pages, the matches are counted once, and each page reads its own lines.

    A stream counts nothing ahead. It searches the files in rank order as its reader goes on, and
    the `total` of each of its parts is of that part's batch of files.
    """

    # Held beyond a page while counting. Holding a line costs less than opening its file again, and
    # ranking brings later files forward.
    spare_lines = 1000
    before_page: Callable[[Hits, FileOrder], None] | None = None  # gets all the files that match
    _found: tuple[Hits, Hits] | None  # before and after the filters

    def stream(self) -> Iterator[GrepResult]:
        return cast(Iterator[GrepResult], self.stream_rows(None))

    def stream_rows(self, row_format: RowFormat | None) -> Iterator[bytes | GrepResult]:
        """As `stream`, but with the lines as formatted bytes where the engine can give them."""
        context, options = self.context, self.options
        is_filtered = options.filters_by_status or options.definitions_only or options.skip_tests
        if is_filtered or options.cursor or options.mode == "unmatched":
            yield (page := self.page(STREAM_LINES, options.cursor))
            while page.next_cursor:
                yield (page := self.page(STREAM_LINES, page.next_cursor))
            return
        asked, budget = self._for_engine(), context.budget
        candidates = context.run(lambda: context.engine.candidates(asked, self.selection, budget))
        order = FileOrder(context, candidates.paths, candidates.mtimes, None, options.include)
        total = 0
        for batch in self._batches(candidates, order):
            if row_format and options.mode == "lines":
                for chunk in candidates.rows(batch, row_format, budget):
                    total += sum(count for _, count, _ in chunk)
                    yield b"".join(rows for _, _, rows in chunk)
                continue
            hits = candidates.search(batch, STREAM_LINES if options.mode == "lines" else 0, budget)
            total += total_of(options, hits)
            yield from parts_of(context, options, hits, order, STREAM_LINES)
        # The last part has the whole's coverage and total.
        none = candidates.search([], 0, budget)
        if total:
            yield replace(result_of(context, options, none, order, []), total=total)
        else:  # as any empty page, it has hints, or searches again if a folder was moved
            self._found = none, none
            yield self.page(None)

    def _start(self) -> None:
        if not self.options.pattern:
            raise UsageError("grep needs a pattern")
        if self.options.definitions_only and self.options.mode == "unmatched":
            raise UsageError("the files with no match have no lines to keep the definitions of")
        super()._start()
        self.selection = selection_of(self.options, self.context.cwd, self.context.scopes)
        self.context.warn(glob_warnings(self.selection.globs))
        self._found = None
        self._skipped_tests = 0

    def _page(self, limit: int | None, position: Position | None) -> GrepResult:
        return self._search(limit, position) if self._found else super()._page(limit, position)

    def _search(self, limit: int | None, position: Position | None) -> GrepResult:
        context, options = self.context, self.options
        unfiltered, hits = self._found or self._find(limit)
        by_count = hits.counts if options.overview and options.mode == "counts" else ()
        order = FileOrder(context, hits.paths, hits.mtimes, position, options.include, by_count)
        if self.before_page:
            self.before_page(hits, order)
        if position is None and hits.paths:
            result = self._first_page(hits, order, limit)
        else:
            context.documents.clear()  # a later page sees the files as they are then
            result, _ = self._next_lines(hits, order, limit, position)
        result.skipped_tests = self._skipped_tests
        is_empty = not (result.total or hits.outcome.timed_out or hits.outcome.tree_changed)
        if is_empty and context.defaults.hints and options.max_count != 0:
            result.hints = context.explain.grep_hints(context, options, unfiltered)
            result.absent_elsewhere = context.is_absent_elsewhere
        self._found = unfiltered, hits  # only now, since ripgrep starts over if the kernel fails
        return result

    def _find(self, limit: int | None) -> tuple[Hits, Hits]:
        asked = self._for_engine()
        keep = (limit and limit + self.spare_lines) if asked.mode == "lines" else 0
        hits = self.context.engine.grep(asked, self.selection, keep, self.context.budget)
        return hits, self._filter(hits)

    def _first_page(self, hits: Hits, order: FileOrder, limit: int | None) -> GrepResult:
        return self._next_lines(hits, order, limit, None)[0]

    def _next_lines(
        self, hits: Hits, order: FileOrder, limit: int | None, position: Position | None
    ) -> tuple[GrepResult, PageLines]:
        """The page from `position` on, and the lines that it is made of."""
        context, options = self.context, self.options
        last, mark = (os.fsdecode(position.path), position.mark) if position else ("", 0)
        files = (file for file in order.files(last) if mark or hits.paths[file] != last)
        unread = hits
        if given := order.given:
            unread, counts = without_lines(hits, set(given)), Counter(path for path, _ in given)
            files = (file for file in files if counts[hits.paths[file]] < hits.counts[file])
        page = read_page(unread, options.mode, files, {last: mark}, limit)
        add_context(context, options, hits, page)
        mark_lines(context, options, page)
        result = result_of(context, options, hits, order, page)
        if page and (page[-1][1].more or next(files, None) is not None):
            file, lines = page[-1]
            line = lines.matches[-1].line_number if lines.more else 0
            result.next_cursor = self._cursor(order.ranking, hits.paths[file], line, given)
        return result, page

    def _for_engine(self) -> GrepOptions:
        options = self.options
        if options.definitions_only:
            return replace(options, mode="lines", max_count=options.max_count and None)
        if options.mode == "lines":
            return options
        most = options.max_count if options.mode == "counts" or options.max_count == 0 else 1
        return replace(options, max_count=most, before=0, after=0)

    def _filter(self, hits: Hits) -> Hits:
        context, options = self.context, self.options
        if context.skip:
            hits = subset(hits, self._without_skipped(hits.paths, range(len(hits.paths))))
        if options.filters_by_status:
            hits = subset(hits, changed_among(context, options, hits.paths))
        if options.definitions_only:
            hits = only_definitions(context, hits, options)
        if not options.skip_tests:
            return hits
        others = [file for file, path in enumerate(hits.paths) if not is_test(path, context.scopes)]
        kept = subset(hits, others)
        self._skipped_tests = total_of(options, hits) - total_of(options, kept)
        return kept

    def _without_skipped(self, paths: list[str], files: Iterable[int]) -> list[int]:
        skip = self.context.skip
        return [file for file in files if not (skip and skip(self.context.absolute(paths[file])))]

    def _batches(self, candidates: Candidates, order: FileOrder) -> Iterator[list[int]]:
        files, size = order.files(), _FIRST_BATCH_FILES
        try:
            while not candidates.outcome.timed_out and (batch := list(islice(files, size))):
                yield self._without_skipped(candidates.paths, batch)
                size = min(4 * size, _LARGEST_BATCH_FILES)
        finally:
            if size > _LARGEST_BATCH_FILES // 16 or len(candidates.paths) > _LARGEST_BATCH_FILES:
                release_when_quiet()
