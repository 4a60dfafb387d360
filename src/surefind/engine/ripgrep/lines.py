"""The lines of a ripgrep search's hits, from the records of `rg --json`."""

import codecs
import errno
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from io import BufferedReader, BytesIO
from itertools import accumulate, groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from ... import limits
from ...cancel import Budget, CancelToken
from ...options import GrepOptions
from ...results import ContextLine, Match
from ..base import Chunk, Hits, LineRange, Lines, Outcome, RowFormat, attach_context
from .process import grep_run

# A record's kind shows in its first or last bytes, so that most need no decoding.
BEGIN = b'{"type":"begin"'
MATCH = b'{"type":"match"'
CONTEXT = b'{"type":"context"'
SUMMARY_END = b'"type":"summary"}\n'
TOO_LONG = b"too long"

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
    """Each kind of record has some of these."""

    path: _Text = _Text()
    lines: _Text = _Text()
    line_number: int = 0
    absolute_offset: int = 0
    submatches: list[_Submatch] = []


class _Record(msgspec.Struct):
    data: _Data


_decode = msgspec.json.Decoder(_Record).decode


def read_records(stream: BufferedReader) -> Iterator[bytes]:
    """Each whole record, or `TOO_LONG` in place of one that is over the limit for a line."""
    most = limits.MAX_LINE_BYTES
    while record := stream.readline(most):
        if record.endswith(b"\n"):
            yield record
        elif len(record) == most:
            while record and not record.endswith(b"\n"):
                record = stream.readline(1 << 20)
            yield TOO_LONG


def read_paths(stream: BufferedReader) -> Iterator[bytes]:
    """Each whole path of `--null`."""
    rest = b""
    while chunk := stream.read1():
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole


def path_of(begin: bytes) -> str:
    return os.fsdecode(_decode(begin).data.path.encode())


def files_searched(summary: bytes) -> int:
    return int(msgspec.json.decode(summary)["data"]["stats"]["searches"])


def line_count(match: bytes) -> int:
    return _decode(match).data.lines.encode().count(b"\n", 0, -1) + 1


def numbered_lines(record: bytes) -> list[tuple[int, bytes]]:
    """Without their endings."""
    block = _decode(record).data
    return list(enumerate(map(_without_ending, BytesIO(block.lines.encode())), block.line_number))


def context_line(record: bytes) -> ContextLine:
    if record.startswith(MATCH):
        match, _ = next(matching_lines(record, ""))
        return ContextLine(match.line_number, match.line, match.raw_line, True, match.spans)
    block = _decode(record).data
    return ContextLine(block.line_number, *_decoded(_without_ending(block.lines.encode())))


def matching_lines(record: bytes, path: str) -> Iterator[tuple[Match, int]]:
    """Each line of a match, with the offset at which it starts."""
    block = _decode(record).data
    text, submatches = block.lines.encode(), block.submatches[:_MAX_SPANS]
    start = first = 0
    for number, whole in enumerate(BytesIO(text), block.line_number):
        stop, body = start + len(whole), _without_ending(whole)
        # A last line with no ending also holds an empty match at the end of the text.
        reach = stop + (not whole.endswith(b"\n"))
        spans = []
        for index in range(first, len(submatches)):
            submatch = submatches[index]
            if submatch.start >= reach:
                break
            edges = max(submatch.start - start, 0), submatch.end - start
            spans.append((min(edges[0], len(body)), min(edges[1], len(body))))
            if submatch.end <= stop:
                first = index + 1
        line, raw = _decoded(body)
        if not body.isascii():
            spans = _in_characters(body, spans)
        yield Match(path, number, line, tuple(spans), raw), block.absolute_offset + start
        start = stop


def _without_ending(line: bytes) -> bytes:
    return line[:-1].removesuffix(b"\r") if line.endswith(b"\n") else line


def _decoded(body: bytes) -> tuple[str, bytes | None]:
    try:
        return body.decode(), None
    except UnicodeDecodeError:
        return body.decode(errors="replace"), body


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
class MatchedFile:
    display_path: str
    canonical_path: str
    printed: bytes = b""
    count: int = 0
    held: list[bytes] | None = None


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
        options, files = self.options, [self.files[part.file] for part in ranges]
        missing = {at: file for at, file in enumerate(files) if file.held is None}
        if missing and not (options.multiline or options.max_count):
            ends = (files[at].count if ranges[at].after_line else ranges[at].take for at in missing)
            options = replace(options, max_count=max(ends) + 1)
        read = [self._pick(part, self.files[part.file].held or ()) for part in ranges]
        with closing(self._search_again(options, missing, Budget(None, self.cancel))) as again:
            for at, found in groupby(again, itemgetter(0)):
                read[at] = self._pick(ranges[at], (record for _, record in found))
        return read

    def rows(self, files: Sequence[int], format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        options = replace(self.options, before=0, after=0)
        chosen = {file: self.files[file] for file in files}
        left = {file: self.files[file].count for file in files}
        chunk: Chunk = []
        size = 0
        for file, record in self._search_again(options, chosen, budget):
            # The first search may have stopped at a NUL, at its deadline or at `max_count`.
            lines = numbered_lines(record)[: left[file]]
            left[file] -= len(lines)
            if text := b"".join(_row(format, chosen[file].printed, *line) for line in lines):
                chunk.append((file, len(lines), text))
                size += len(text)
            if size >= _CHUNK_BYTES:
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _pick(self, wanted: LineRange, found: Iterable[bytes]) -> Lines:
        """One range out of a file's records."""
        self.cancel.check()
        file, options = self.files[wanted.file], self.options
        lines, context, seen = Lines([], [], False), list[ContextLine](), 0
        for record in found:
            # ripgrep goes past the maximum for matches in the context of the last one.
            if record.startswith(CONTEXT) or (options.max_count and seen == file.count):
                context.append(context_line(record))
                continue
            for match, offset in matching_lines(record, file.display_path):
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
        self, options: GrepOptions, files: dict[int, MatchedFile], budget: Budget
    ) -> Generator[tuple[int, bytes], None, None]:
        """Each match and context record of some files, in order, with the file's key."""
        shown = {file.canonical_path: file.display_path for file in files.values()}
        paths = [file.canonical_path for file in files.values()]
        waiting = zip(files, paths, strict=True)
        for batch in _batches([*filter(os.path.isfile, paths)]):  # a pipe would block
            run = grep_run(options, ["--threads=1", "--text", "--", *batch], None, budget)
            for record in run.read(read_records):
                if record.startswith(BEGIN):
                    begun = path_of(record)
                    key = next(key for key, path in waiting if path == begun)
                elif record.startswith((MATCH, CONTEXT)):
                    yield key, record
            errors = [(shown.get(at, at), code) for at, code in run.errors if code != errno.ENOENT]
            self.outcome.add(errors, run.timed_out, False)
            if run.timed_out:
                break
        self.outcome.tree_changed |= not all(map(os.path.isdir, set(map(os.path.dirname, shown))))


def _batches(paths: list[str]) -> Iterator[Iterator[str]]:
    """As many at a time as fit on a command line."""
    ends = accumulate(len(path) + 3 for path in paths)
    return (batch for _, batch in groupby(paths, lambda _: next(ends) // _PATH_CHARACTERS_PER_RUN))


def _row(format: RowFormat, path: bytes, number: int, line: bytes) -> bytes:
    named = b"" if format.after_path is None else path + format.after_path
    numbered = b"" if format.after_number is None else b"%d%b" % (number, format.after_number)
    return b"%b%b%b%b\n" % (format.start, named, numbered, line)


def mtime_ns(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
