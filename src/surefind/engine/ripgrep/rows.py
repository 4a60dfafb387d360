"""Rows for a pipe or a file, from a ripgrep search that has already ended."""

from collections.abc import Iterator, Sequence

from ...cancel import Budget
from ...options import GrepOptions
from ..base import Chunk, RowFormat, SearchErrors
from . import records
from .lines import MatchedFile, batches, search_again

_CHUNK_BYTES = 1 << 20


def rows(
    options: GrepOptions,
    hits: list[MatchedFile],
    failures: SearchErrors,
    files: Sequence[int],
    format: RowFormat,
    budget: Budget,
) -> Iterator[Chunk]:
    chunk: Chunk = []
    size = 0
    for batch in batches(files, lambda file: hits[file].canonical_path):
        by_path = {hits[file].canonical_path: file for file in batch}
        left = {file: hits[file].count for file in batch}
        again = [hits[file] for file in batch]
        for real, record in search_again(options, again, failures, budget):
            if not record.startswith(records.MATCH):
                continue
            file = by_path[real]
            # The first search may have stopped at a NUL, at its deadline or at `max_count`.
            lines = records.numbered_lines(record)[: left[file]]
            left[file] -= len(lines)
            if text := b"".join(_row(format, hits[file].printed, *line) for line in lines):
                chunk.append((file, len(lines), text))
                size += len(text)
            if size >= _CHUNK_BYTES:
                yield chunk
                chunk, size = [], 0
        if failures.timed_out and budget.seconds_left() is not None:
            break
    if chunk:
        yield chunk


def _row(format: RowFormat, path: bytes, number: int, line: bytes) -> bytes:
    named = b"" if format.after_path is None else path + format.after_path
    numbered = b"" if format.after_number is None else b"%d%b" % (number, format.after_number)
    return b"%b%b%b%b\n" % (format.start, named, numbered, line)
