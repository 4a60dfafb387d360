"""Matches and the source around them, by file and in line order, with no line twice."""

import sys
from collections.abc import Container, Iterator, Sequence

from ..results import Excerpt, Match, Symbol
from .escaping import byte_size, clip_line, one_line
from .layout import path_row, plural

_OUTSIDE = "In no named definition"
# On a page this long, headings may add only so much to the text.
_FULL_PAGE_ROWS = 100
_HEADINGS_SHARE = 0.24


def match_row(match: Match, width: int) -> str:
    mark = " [def]" if match.is_definition else ""
    return f"Line {match.line_number}{mark}: {one_line(clip_line(match.line, match.spans, width))}"


def source_row(number: int, line: str, width: int | None = None) -> str:
    line = clip_line(line, (), width) if width else line
    return f"{number}- {one_line(line)}" if line else f"{number}-"


def gap_row(lines: int) -> str:
    return f"… {plural(lines, 'more line')}"


def rows_by_file(
    matches: Sequence[Match],
    excerpts: Sequence[Excerpt],
    width: int,
    in_worktrees: Container[str] = (),
) -> list[str]:
    files: dict[str, tuple[list[Match], list[Excerpt]]] = {}
    for match in matches:
        files.setdefault(match.path, ([], []))[0].append(match)
    for excerpt in excerpts:
        files.setdefault(excerpt.path, ([], []))[1].append(excerpt)
    rows: list[str | Symbol] = []
    for path, (own, shown) in files.items():
        status = own[0].git_status if own else None
        rows += ["", path_row(path, status, path in in_worktrees), *_file_rows(own, shown, width)]
    return _with_headings(rows[1:], is_full_page=len(matches) >= _FULL_PAGE_ROWS)


def _file_rows(matches: list[Match], excerpts: list[Excerpt], width: int) -> Iterator[str | Symbol]:
    """A symbol stands for the heading above its lines."""
    texts: dict[int, str] = {}
    owners: dict[int, Symbol | None] = {}
    for excerpt in excerpts:
        lines = dict(enumerate(excerpt.text.split("\n"), excerpt.start_line))
        texts |= {number: source_row(number, line) for number, line in lines.items()}
        if excerpt.symbol:
            owners = dict.fromkeys(lines, excerpt.symbol) | owners
    for match in matches:
        for near in match.before + match.after:
            row = source_row(near.line_number, near.line, width)
            texts[near.line_number] = f"Line {row.replace('-', ':', 1)}" if near.is_match else row
    for match in matches:
        texts[match.line_number] = match_row(match, width)
        owners.setdefault(match.line_number, match.symbol)

    excerpted = [excerpt.symbol for excerpt in excerpts]
    numbers = sorted(texts)
    upcoming = sorted(owners, reverse=True)
    heading: Symbol | None = None
    for number, following in zip(numbers, [*numbers[1:], sys.maxsize], strict=True):
        owner = heading
        if upcoming and upcoming[-1] == number:
            owner = owners[upcoming.pop()]
        elif upcoming and (later := owners[upcoming[-1]]) and later.first_line <= number:
            owner = later  # its heading stands above the context that is its own
        if owner is not heading and owner != heading:
            # A definition of one line says all that its heading would, unless another's is above.
            if owner and (heading or owner.start_line < owner.end_line):
                yield (heading := owner)
            elif heading:
                heading = None
                yield _OUTSIDE
        yield texts[number]
        is_gap = heading and number < heading.end_line and following > number + 1
        if heading and is_gap and heading in excerpted:
            yield gap_row(min(following - 1, heading.end_line) - number)


def _with_headings(rows: list[str | Symbol], is_full_page: bool) -> list[str]:
    """Each heading has its lines, which make a read exact. The first get names, while they fit."""
    texts = [row if isinstance(row, str) else f"In {row.start_line}-{row.end_line}" for row in rows]
    symbols = {at: row for at, row in enumerate(rows) if not isinstance(row, str)}
    room = sys.maxsize
    if is_full_page:
        ranges = sum(len(texts[at]) + 1 for at in symbols)
        room = int((byte_size("\n".join(texts)) - ranges) * _HEADINGS_SHARE) - ranges
    for at, symbol in symbols.items():
        name = one_line(symbol.qualified_name)
        if (room := room - byte_size(name) - 1) < 0:
            break
        texts[at] = f"In {name}{texts[at].removeprefix('In')}"
    return texts
