"""The lines of a ripgrep search's hits: from the records it held, or by searching again."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from ...cancel import Budget, CancelToken
from ...options import GrepOptions
from ...results import ContextLine
from ..base import LineRange, Lines, SearchErrors
from ..context import attach_context
from . import records
from .process import grep_run

_PATH_CHARACTERS_PER_RUN = 16_000  # half of the longest command line on Windows
_Item = TypeVar("_Item")


@dataclass(slots=True)
class MatchedFile:
    display_path: str
    canonical_path: str
    printed: bytes = b""
    count: int = 0
    held: list[bytes] | None = None


class _Page:
    """Picks one range out of a file's records."""

    def __init__(self, hit: MatchedFile, wanted: LineRange, is_capped: bool) -> None:
        self.hit = hit
        self.wanted = wanted
        self._lines = Lines([], [], False)
        self._context: list[ContextLine] = []
        self._is_capped = is_capped
        self._seen = 0
        self._done = False

    def feed(self, record: bytes) -> None:
        if self._done:
            return
        # ripgrep goes past the maximum for matches in the context of the last one.
        if record.startswith(records.CONTEXT) or (self._is_capped and self._seen == self.hit.count):
            self._context.append(records.context_line(record))
            return
        for match, offset in records.matching_lines(record, self.hit.display_path):
            self._seen += 1
            # The first search may have stopped at a NUL, at its deadline or at `max_count`.
            counted = self._seen <= self.hit.count
            if counted and match.line_number <= self.wanted.after_line:
                self._context.clear()
            elif counted and len(self._lines.matches) < self.wanted.take:
                self._lines.matches.append(match)
                self._lines.offsets.append(offset)
            else:
                self._lines.more = counted
                self._done = True
                return

    def finish(self, options: GrepOptions) -> Lines:
        attach_context(
            self._lines.matches, self._context, options.lines_before, options.lines_after
        )
        return self._lines


def read_lines(
    options: GrepOptions,
    hits: list[MatchedFile],
    failures: SearchErrors,
    cancel: CancelToken,
    ranges: Sequence[LineRange],
    /,
) -> list[Lines]:
    pages = [_Page(hits[wanted.file], wanted, bool(options.max_count)) for wanted in ranges]
    missing = []
    for page in pages:
        cancel.check()
        if page.hit.held is not None:
            for record in page.hit.held:
                page.feed(record)
        else:
            missing.append(page)
    for batch in batches(missing, lambda page: page.hit.canonical_path):
        _feed(options, batch, failures, cancel)
    return [page.finish(options) for page in pages]


def batches(items: Iterable[_Item], path_of: Callable[[_Item], str]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(path_of(item)) + 3
        if size > _PATH_CHARACTERS_PER_RUN:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _feed(
    options: GrepOptions, pages: list[_Page], failures: SearchErrors, cancel: CancelToken
) -> None:
    by_path: dict[str, list[_Page]] = {}
    for page in pages:
        by_path.setdefault(page.hit.canonical_path, []).append(page)
    if not (options.multiline or options.max_count):
        most = max(page.hit.count if page.wanted.after_line else page.wanted.take for page in pages)
        options = msgspec.structs.replace(options, max_count=most + 1)
    hits = [same[0].hit for same in by_path.values()]
    for real, record in search_again(options, hits, failures, Budget(None, cancel)):
        for page in by_path[real]:
            page.feed(record)


def search_again(
    options: GrepOptions, hits: list[MatchedFile], failures: SearchErrors, budget: Budget
) -> Iterator[tuple[str, bytes]]:
    """Each match and context record of some files, in order, with the file's real path."""
    by_path = {
        hit.canonical_path: hit for hit in hits if os.path.isfile(hit.canonical_path)
    }  # a pipe would block
    errors = []
    if by_path:
        run = grep_run(options, ["--threads=1", "--text", "--", *by_path], None, budget)
        real = ""
        with run.output() as output:
            for record in records.read_records(output):
                if record.startswith(records.BEGIN):
                    real = records.path_of(record)
                elif record.startswith((records.MATCH, records.CONTEXT)):
                    yield real, record
        failures.timed_out |= run.timed_out
        errors = [(path, code) for path, code in run.errors if code != errno.ENOENT]
    failures.errors += [
        (by_path[at].display_path if at in by_path else at, code) for at, code in errors
    ]
    failures.tree_changed |= not all(
        os.path.isdir(os.path.dirname(hit.canonical_path)) for hit in hits
    )
