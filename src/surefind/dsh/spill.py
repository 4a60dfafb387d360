"""The text of a grep's whole result, for the file in which dsh saves it.

It can run to megabytes, so the engine formats its rows and they go out as bytes.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ..engine.base import Hits, LineRange, RowFormat
from ..output.escaping import one_line, safe_path
from ..output.rows import match_row
from ..search.context import SearchContext
from ..search.order import FileOrder

_ROWS = RowFormat(start=b"Line ", after_path=None, after_number=b": ")
# In UTF-8, all that `one_line` escapes, apart from the line feeds between rows.
_BREAKS = [each.encode() for each in "\b\v\f\r\x1b\x1c\x1d\x1e\x85\u2028\u2029"]


class Spill:
    """The rows that fit in `room` bytes. Another thread writes them while the page is planned."""

    def __init__(
        self, context: SearchContext, write: Callable[[bytes], None], width: int, room: int
    ) -> None:
        self._context, self._write, self._width, self._room = context, write, width, room
        self._saved: Future[int] | None = None

    def offer(self, limit: int, hits: Hits, order: FileOrder) -> None:
        """Starts at once if the matches are over `limit`, and the search will not be repeated."""
        if not self._saved:
            self.hits, self._order = hits, order
            if sum(hits.counts) > limit and not hits.outcome.tree_changed:
                self._saved = (thread := ThreadPoolExecutor(1)).submit(self._write_rows)
                thread.shutdown(wait=False)

    def finish(self) -> int:
        """Returns the number of rows."""
        return self._saved.result() if self._saved else self._write_rows()

    def close(self) -> None:
        if self._saved:
            self._saved.exception()  # waits for it

    def _write_rows(self) -> int:
        hits, width, room, paths = self.hits, self._width, self._room, self._context.format_path
        saved, last = 0, None
        for chunk in hits.rows(list(self._order.files()), _ROWS, self._context.budget):
            parts: list[bytes] = []
            for file, count, rows in chunk:
                if room > 0 and len(rows) > width and max(map(len, rows.split(b"\n"))) > width:
                    rows = _clipped(hits, file, rows, count, width)
                if kept := rows[: rows.rfind(b"\n", 0, max(room, 0)) + 1]:
                    heading = "" if file == last else f"\n{safe_path(paths(hits.paths[file]))}\n"
                    parts += heading.encode(), kept
                saved, room, last = saved + kept.count(b"\n"), room - len(rows), file
            self._write(_escaped(b"".join(parts)))
            if room <= 0:
                break
        return saved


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
