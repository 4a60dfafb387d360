"""Reading a page's worth of lines from a grep's files."""

import sys
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from ..access.secrets import secret_lines
from ..engine.base import Hits, LineRange, Lines
from ..engine.request import Scope, Selection
from ..options import GrepMode, GrepOptions
from ..output.escaping import quoted
from ..results import ContextLine
from .context import SearchContext

PageLines = list[tuple[int, Lines]]  # each file's index among the hits, and its lines

# So few matches are usually followed by a read of the lines around them.
MAX_MATCHES_WITH_CONTEXT = 3
_AUTO_CONTEXT_LINES = 3
_AUTO_CONTEXT_SECONDS = 0.05  # context is read from the start of a file, which may be huge


def read_page(
    hits: Hits, mode: GrepMode, files: Iterator[int], after_line: int, limit: int | None
) -> PageLines:
    """Up to `limit` results from `files`, the first file's from after `after_line`."""
    if mode != "lines":
        return [(file, Lines([], [], more=False)) for file in islice(files, limit)]
    room = limit or sys.maxsize
    page: PageLines = []
    # A file gives fewer lines than its count if it is resumed, or has just changed.
    while room and (ranges := _plan_ranges(hits, files, after_line, room)):
        for wanted, lines in zip(ranges, hits.read_lines(ranges), strict=True):
            if lines.matches:
                page.append((wanted.file, lines))
                room -= len(lines.matches)
        if page and page[-1][1].more:
            break
        after_line = 0
    return page


def read_pages(hits: Hits, mode: GrepMode, limit: int) -> Iterator[PageLines]:
    """All of the hits, in their own order."""
    first = after_line = 0
    while page := read_page(hits, mode, iter(range(first, len(hits.paths))), after_line, limit):
        last, lines = page[-1]
        first, after_line = (last, lines.matches[-1].line_number) if lines.more else (last + 1, 0)
        yield page


def add_context(context: SearchContext, options: GrepOptions, hits: Hits, page: PageLines) -> None:
    """Give the matches some lines on each side, where the file still has the same ones."""
    budget = context.budget.at_most(_AUTO_CONTEXT_SECONDS)
    wider = replace(options, context=_AUTO_CONTEXT_LINES)
    for file, lines in page:
        real = context.absolute(hits.paths[file])
        selection = Selection(cwd=context.cwd, scopes=(Scope(real, real, real, is_dir=False),))
        most = None if options.definitions_only else hits.counts[file]
        again = context.engine.grep(replace(wider, max_count=most), selection, 0, budget)
        if again.paths and not again.outcome.timed_out:
            (read,) = again.read_lines([LineRange(0, 0, again.counts[0])])
            twins = {(match.line_number, match.line): match for match in read.matches}
            for match in lines.matches:
                if twin := twins.get((match.line_number, match.line)):
                    match.before = _without_secrets(context, match.path, twin.before)
                    match.after = _without_secrets(context, match.path, twin.after)


def _without_secrets(
    context: SearchContext, path: str, lines: tuple[ContextLine, ...]
) -> tuple[ContextLine, ...]:
    """Of some consecutive lines, which nobody asked for."""
    secrets = secret_lines(path, "\n".join(each.line for each in lines)) if lines else ()
    context.warn([f"left out context that may hold a secret in {quoted(path)}"] if secrets else ())
    return tuple(each for at, each in enumerate(lines) if at not in secrets)


def _plan_ranges(hits: Hits, files: Iterator[int], after_line: int, room: int) -> list[LineRange]:
    ranges = []
    for file in files:
        take = min(room, hits.counts[file])
        ranges.append(LineRange(file, after_line, take))
        room -= take
        if after_line or not room:
            break
    return ranges
