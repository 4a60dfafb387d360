"""The text of a grep's whole result, for the file in which dsh saves it.

It can run to megabytes, so the engine formats its rows and they go out as bytes.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate

from ..cancel import Budget
from ..engine.base import Hits, LineRange, RowFormat
from ..output.escaping import one_line, safe_path
from ..output.layout import found
from ..output.rows import match_row
from ..path_format import PathFormatter

_ROWS = RowFormat(start=b"Line ", after_path=None, after_number=b": ")
# In UTF-8, all that `one_line` escapes, apart from the line feeds between rows.
_BREAKS = [each.encode() for each in "\b\v\f\r\x1b\x1c\x1d\x1e\x85\u2028\u2029"]


def write_spill(
    write: Callable[[bytes], None],
    hits: Hits,
    order: list[int],
    format_path: PathFormatter,
    budget: Budget,
    width: int,
    most_lines: int,
    most_bytes: int,
) -> int:
    """Write the rows of as many files as fit. Returns how many matches that was."""
    ends = accumulate(hits.counts[file] for file in order)
    files = [f for f, end in zip(order, ends, strict=True) if end - hits.counts[f] < most_lines]
    kept = size = 0
    last = None
    for chunk in hits.rows(files, _ROWS, budget):
        parts = []
        for file, count, rows in chunk:
            if len(rows) > width and max(map(len, rows.split(b"\n"))) > width:
                rows = _clipped(hits, file, rows, count, width)
            if kept + count > most_lines or size + len(rows) > most_bytes:
                lines = list(_fitting(rows, most_lines - kept, most_bytes - size))
                rows, count, most_lines = b"".join(lines), len(lines), 0
            if count and file != last:
                parts.append(f"\n{safe_path(format_path(hits.paths[file]))}\n".encode())
            parts.append(rows)
            kept, size, last = kept + count, size + len(rows), file
        write(_escaped(b"".join(parts)))
        if kept >= most_lines:
            break
    return kept


def spill_header(kept: int, total: int) -> str:
    return found(kept, total, "match", "matches") + "\n"


def _clipped(hits: Hits, file: int, rows: bytes, count: int, width: int) -> bytes:
    """The same rows with each long line cut around its match, which only the matches know."""
    first = int(rows[len(_ROWS.start) : rows.index(b":")])
    (lines,) = hits.read_lines([LineRange(file, first - 1, count)])
    return "".join(f"{match_row(match, width)}\n" for match in lines.matches).encode()


def _fitting(rows: bytes, most_lines: int, most_bytes: int) -> Iterator[bytes]:
    for line in rows.split(b"\n")[:-1][: max(most_lines, 0)]:
        if (most_bytes := most_bytes - len(line) - 1) < 0:
            return
        yield line + b"\n"


def _escaped(rows: bytes) -> bytes:
    for each in _BREAKS:
        if each[-1] in rows:  # looking for one byte is many times faster than for several
            rows = rows.replace(each, one_line(each.decode()).encode())
    return rows
