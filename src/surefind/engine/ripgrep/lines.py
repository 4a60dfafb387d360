"""The lines of a ripgrep search's hits, from the records of `rg --json`."""

import codecs
import errno
import os
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from io import BufferedReader, BytesIO
from itertools import accumulate, groupby, islice
from operator import attrgetter, itemgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from ... import limits
from ...cancel import Budget, CancelToken
from ...errors import EngineError
from ...options import GrepOptions
from ...results import ContextLine, Match
from ..base import Chunk, Hits, LineRange, Lines, Outcome, RowFormat, attach_context
from .process import grep_run

_MAX_SPANS = 1000  # of one match record, as in the kernel
_PATH_CHARACTERS_PER_RUN = 16_000  # half of the longest command line on Windows
_CHUNK_BYTES = 1 << 20


class _Text(msgspec.Struct, frozen=True):
    text: str = ""
    raw: bytes | None = msgspec.field(default=None, name="bytes")  # if it is not UTF-8

    def encode(self) -> bytes:
        return self.text.encode() if self.raw is None else self.raw


class _Submatch(msgspec.Struct):
    start: int
    end: int


class _Data(msgspec.Struct):
    """Each type of record has some of these."""

    path: _Text = _Text()
    lines: _Text = _Text()
    line_number: int = 0
    absolute_offset: int = 0
    submatches: list[_Submatch] = []
    stats: dict[str, Any] = {}


class Record(msgspec.Struct):
    type: str
    data: _Data


def read_records(stream: BufferedReader) -> Iterator[Record]:
    """Each whole record. One that is over the limit for a line has the type "too long"."""
    most = limits.MAX_LINE_BYTES
    while text := stream.readline(most):
        if text.endswith(b"\n"):
            try:
                yield msgspec.json.decode(text, type=Record)
            except msgspec.DecodeError as error:
                raise EngineError(f"ripgrep's answer cannot be read: {error}") from None
        elif len(text) == most:
            while text and not text.endswith(b"\n"):
                text = stream.readline(1 << 20)
            yield Record("too long", _Data())


def read_paths(stream: BufferedReader) -> Iterator[bytes]:
    """Each whole path of `--null`."""
    rest = b""
    while chunk := stream.read1():
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole


def _context_line(record: Record) -> ContextLine:
    line, _ = next(_lines_of(record.data, ""))
    is_match = record.type == "match"
    spans = line.spans if is_match else ()
    return ContextLine(line.line_number, line.line, line.raw_line, is_match, spans)


def _lines_of(data: _Data, path: str) -> Iterator[tuple[Match, int]]:
    """Each line of a record, with the offset at which it starts."""
    submatches, start = data.submatches[:_MAX_SPANS], 0
    for number, whole in enumerate(BytesIO(data.lines.encode()), data.line_number):
        has_ending = whole.endswith(b"\n")
        body = whole[:-1].removesuffix(b"\r") if has_ending else whole
        # An empty match is on the line that it starts, or else on a last line with no ending.
        first = bisect_right(submatches, start, key=lambda it: max(it.end, it.start + 1))
        stop = start + len(whole) + (not has_ending)
        spans = [
            (min(max(it.start - start, 0), len(body)), min(it.end - start, len(body)))
            for it in submatches[first : bisect_left(submatches, stop, key=attrgetter("start"))]
        ]
        if not body.isascii():
            spans = _in_characters(body, spans)
        line = body.decode(errors="replace")
        raw = None if line.encode() == body else body
        yield Match(path, number, line, tuple(spans), raw), data.absolute_offset + start
        start += len(whole)


def _in_characters(body: bytes, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    done = characters = 0

    def advance(offset: int) -> int:
        nonlocal done, characters
        part, done = body[done:offset], offset
        characters += len(decoder.decode(part))
        # A match can stop inside a character, which counts once all the same.
        return characters + bool(decoder.getstate()[0])

    return [(advance(start), advance(end)) for start, end in spans]


@dataclass(slots=True)
class FoundFile:
    display_path: str
    canonical_path: str
    printed: bytes = b""
    count: int = 0  # of matching lines
    size: int = 0
    mtime_ns: int | None = None

    @property
    def mtime(self) -> float:
        return (self.mtime_ns or 0) / 1e9


@dataclass
class Reader:
    """Reads the lines of the files that ripgrep has found, by searching them again."""

    options: GrepOptions
    files: list[FoundFile]
    files_read: int
    outcome: Outcome
    cancel: CancelToken

    def hits(self) -> Hits:
        return Hits(
            self.outcome,
            paths=[file.display_path for file in self.files],
            counts=[file.count for file in self.files],
            mtimes=[file.mtime for file in self.files],
            files_read=max(self.files_read, len(self.files)),
            read_lines=self.read_lines,
            rows=self.rows,
        )

    def search(self, files: Sequence[int], keep: int | None, budget: Budget) -> Hits:
        chosen = [self.files[file] for file in files]
        return Reader(self.options, chosen, len(chosen), self.outcome, budget.cancel).hits()

    def read_lines(self, ranges: Sequence[LineRange]) -> list[Lines]:
        options, files = self.options, [self.files[part.file] for part in ranges]
        if ranges and not options.multiline:
            # Up to the first match that is not wanted, but no further than the first search went.
            most = max(
                file.count if part.after_line else min(part.take + 1, file.count)
                for part, file in zip(ranges, files, strict=True)
            )
            options = replace(options, max_count=most)
        read = [Lines([], [], False) for _ in ranges]
        with closing(self._search_again(options, files, Budget(None, self.cancel))) as again:
            for at, found in groupby(again, itemgetter(0)):
                read[at] = self._pick(ranges[at], (record for _, record in found))
        return read

    def rows(self, files: Sequence[int], format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        options = replace(self.options, before=0, after=0)
        chosen = [self.files[file] for file in files]
        # The first search may have stopped at a NUL, at its deadline or at `max_count`.
        left = [file.count for file in chosen]
        rows: dict[int, list[bytes]] = {}
        size = 0
        for at, record in self._search_again(options, chosen, budget):
            for match, _ in islice(_lines_of(record.data, ""), left[at]):
                left[at] -= 1
                row = _row(format, chosen[at].printed, match)
                rows.setdefault(files[at], []).append(row)
                size += len(row)
            if size >= _CHUNK_BYTES:
                yield _chunk(rows)
                rows, size = {}, 0
        if rows:
            yield _chunk(rows)

    def _pick(self, wanted: LineRange, found: Iterable[Record]) -> Lines:
        """One range out of a file's records."""
        self.cancel.check()
        file, options = self.files[wanted.file], self.options
        lines, context, seen = Lines([], [], False), list[ContextLine](), 0
        for record in found:
            # ripgrep goes past the maximum for matches in the context of the last one.
            if record.type == "context" or (options.max_count and seen == file.count):
                context.append(_context_line(record))
                continue
            for match, offset in _lines_of(record.data, file.display_path):
                if (seen := seen + 1) > file.count:  # the first search stopped here
                    break
                if match.line_number <= wanted.after_line:
                    context.clear()
                elif len(lines.matches) < wanted.take:
                    lines.matches.append(match)
                    lines.offsets.append(offset)
                else:
                    lines.more = True
            if lines.more or seen > file.count:
                break
        attach_context(lines.matches, context, options.lines_before, options.lines_after)
        return lines

    def _search_again(
        self, options: GrepOptions, files: list[FoundFile], budget: Budget
    ) -> Generator[tuple[int, Record], None, None]:
        """Each match and context record of some files, in order, with its file's position."""
        shown = {file.canonical_path: file.display_path for file in files}
        paths = [file.canonical_path for file in files]
        waiting = enumerate(paths)
        for batch in _batches([*filter(os.path.isfile, paths)]):  # a pipe would block
            run = grep_run(options, ["--threads=1", "--text", "--", *batch], None, budget)
            for record in run.read(read_records):
                if record.type == "begin":
                    begun = os.fsdecode(record.data.path.encode())
                    position = next(at for at, path in waiting if path == begun)
                elif record.type in ("match", "context"):
                    yield position, record
            errors = [(shown.get(at, at), code) for at, code in run.errors if code != errno.ENOENT]
            self.outcome.add(errors, run.timed_out, False)
            if run.timed_out:
                break
        self.outcome.tree_changed |= not all(map(os.path.isdir, set(map(os.path.dirname, shown))))


def _batches(paths: list[str]) -> Iterator[Iterator[str]]:
    """As many at a time as fit on a command line."""
    ends = accumulate(len(path) + 3 for path in paths)
    return (batch for _, batch in groupby(paths, lambda _: next(ends) // _PATH_CHARACTERS_PER_RUN))


def _chunk(rows: dict[int, list[bytes]]) -> Chunk:
    return [(file, len(lines), b"".join(lines)) for file, lines in rows.items()]


def _row(format: RowFormat, path: bytes, match: Match) -> bytes:
    number, line = match.line_number, match.raw_line or match.line.encode()
    named = b"" if format.after_path is None else path + format.after_path
    numbered = b"" if format.after_number is None else b"%d%b" % (number, format.after_number)
    return b"%b%b%b%b\n" % (format.start, named, numbered, line)
