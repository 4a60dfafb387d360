"""The lines of a ripgrep search's hits: from the records it held, or by searching again."""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from ...cancel import Budget, CancelToken
from ...options import GrepOptions
from ...results import ContextLine
from ..base import Chunk, Hits, LineRange, Lines, Outcome, RowFormat, attach_context
from . import records
from .process import grep_run

_PATH_CHARACTERS_PER_RUN = 16_000  # half of the longest command line on Windows
_CHUNK_BYTES = 1 << 20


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


@dataclass
class Reader:
    """Reads further in the files that ripgrep has found."""

    options: GrepOptions
    files: list[MatchedFile]
    files_read: int
    outcome: Outcome
    cancel: CancelToken

    def hits(self) -> Hits:
        return Hits(
            self.outcome,
            paths=[file.display_path for file in self.files],
            counts=[file.count for file in self.files],
            mtimes=[(mtime_ns(file.canonical_path) or 0) / 1e9 for file in self.files],
            files_read=max(self.files_read, len(self.files)),
            read_lines=self.read_lines,
            rows=self.rows,
        )

    def search(self, files: Sequence[int], keep: int | None, budget: Budget) -> Hits:
        chosen = [self.files[file] for file in files]
        return Reader(self.options, chosen, len(chosen), self.outcome, budget.cancel).hits()

    def read_lines(self, ranges: Sequence[LineRange]) -> list[Lines]:
        options = self.options
        pages = [_Page(self.files[part.file], part, bool(options.max_count)) for part in ranges]
        missing: dict[str, list[_Page]] = {}
        most = 0
        for page in pages:
            self.cancel.check()
            if page.hit.held is None:
                missing.setdefault(page.hit.canonical_path, []).append(page)
                most = max(most, page.hit.count if page.wanted.after_line else page.wanted.take)
            for record in page.hit.held or ():
                page.feed(record)
        if not (options.multiline or options.max_count):
            options = replace(options, max_count=most + 1)
        again = [same[0].hit for same in missing.values()]
        for real, record in self._search_again(options, again, Budget(None, self.cancel)):
            for page in missing[real]:
                page.feed(record)
        return [page.finish(options) for page in pages]

    def rows(self, files: Sequence[int], format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        options = replace(self.options, before=0, after=0)
        by_path = {self.files[file].canonical_path: file for file in files}
        left = {file: self.files[file].count for file in files}
        chunk: Chunk = []
        size = 0
        for real, record in self._search_again(options, [self.files[it] for it in files], budget):
            if not record.startswith(records.MATCH):
                continue
            file = by_path[real]
            # The first search may have stopped at a NUL, at its deadline or at `max_count`.
            lines = records.numbered_lines(record)[: left[file]]
            left[file] -= len(lines)
            if text := b"".join(_row(format, self.files[file].printed, *line) for line in lines):
                chunk.append((file, len(lines), text))
                size += len(text)
            if size >= _CHUNK_BYTES:
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _search_again(
        self, options: GrepOptions, files: list[MatchedFile], budget: Budget
    ) -> Iterator[tuple[str, bytes]]:
        """Each match and context record of some files, in order, with the file's real path."""
        shown = {file.canonical_path: file.display_path for file in files}
        for batch in _batches(filter(os.path.isfile, shown)):  # a pipe would block
            run = grep_run(options, ["--threads=1", "--text", "--", *batch], None, budget)
            real = ""
            with run.output() as output:
                for record in records.read_records(output):
                    if record.startswith(records.BEGIN):
                        real = records.path_of(record)
                    elif record.startswith((records.MATCH, records.CONTEXT)):
                        yield real, record
            errors = [(shown.get(at, at), code) for at, code in run.errors if code != errno.ENOENT]
            self.outcome.add(errors, run.timed_out, False)
            if run.timed_out:
                break
        self.outcome.tree_changed |= not all(map(os.path.isdir, set(map(os.path.dirname, shown))))


def _batches(paths: Iterable[str]) -> Iterator[Iterator[str]]:
    """As many at a time as fit on a command line."""
    size = 0

    def number(path: str) -> int:
        nonlocal size
        size += len(path) + 3
        return size // _PATH_CHARACTERS_PER_RUN

    return (batch for _, batch in groupby(paths, number))


def _row(format: RowFormat, path: bytes, number: int, line: bytes) -> bytes:
    named = b"" if format.after_path is None else path + format.after_path
    numbered = b"" if format.after_number is None else b"%d%b" % (number, format.after_number)
    return b"%b%b%b%b\n" % (format.start, named, numbered, line)


def mtime_ns(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
