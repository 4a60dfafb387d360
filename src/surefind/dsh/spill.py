"""The text of a grep's whole result, for the file in which dsh saves it.

It can run to megabytes, so the engine formats its rows and they go out as bytes.
"""

from collections.abc import Callable

from ..engine.base import Hits, LineRange, RowFormat
from ..output.escaping import one_line, safe_path
from ..output.rows import match_row
from ..path_format import PathFormatter
from ..results import Coverage
from ..search.grep import GrepResults

_ROWS = RowFormat(start=b"Line ", after_path=None, after_number=b": ")
# In UTF-8, all that `one_line` escapes, apart from the line feeds between rows.
_BREAKS = [each.encode() for each in "\b\v\f\r\x1b\x1c\x1d\x1e\x85\u2028\u2029"]


def write_spill(
    write: Callable[[bytes], None],
    results: GrepResults,
    paths: PathFormatter,
    width: int,
    room: int,
) -> tuple[int, Coverage]:
    """Write the rows that fit in `room` bytes. Returns their number, and what could be read."""
    hits, order = results.counted()
    saved, last = 0, None
    for chunk in hits.rows(order, _ROWS, results.context.budget):
        parts: list[bytes] = []
        for file, count, rows in chunk:
            if room > 0 and len(rows) > width and max(map(len, rows.split(b"\n"))) > width:
                rows = _clipped(hits, file, rows, count, width)
            if kept := rows[: rows.rfind(b"\n", 0, max(room, 0)) + 1]:
                heading = "" if file == last else f"\n{safe_path(paths(hits.paths[file]))}\n"
                parts += heading.encode(), kept
            saved, room, last = saved + kept.count(b"\n"), room - len(rows), file
        write(_escaped(b"".join(parts)))
        if room <= 0:
            break
    return saved, results.context.coverage(hits)


def _clipped(hits: Hits, file: int, rows: bytes, count: int, width: int) -> bytes:
    """The same rows with each long line cut around its match, which only the matches know."""
    first = int(rows[len(_ROWS.start) : rows.index(b":")])
    (lines,) = hits.read_lines([LineRange(file, first - 1, count)])
    return "".join(f"{match_row(match, width)}\n" for match in lines.matches).encode()


def _escaped(rows: bytes) -> bytes:
    for each in _BREAKS:
        if each[-1] in rows:  # looking for one byte is many times faster than for several
            rows = rows.replace(each, one_line(each.decode()).encode())
    return rows
