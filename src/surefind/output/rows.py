"""The one writer of rows: matches and source, by file and in line order, with no line twice."""

import sys
from collections.abc import Container, Sequence

from ..results import Excerpt, Match, Symbol
from .escaping import BREAKS, byte_size, clip_line, one_line, quoted
from .layout import path_row, plural

_OUTSIDE = "In no named definition"
# On a page this long, headings may add only so much to the text.
_FULL_PAGE_ROWS = 100
_HEADINGS_SHARE = 0.24


def match_row(match: Match, width: int) -> str:
    line = match.line
    if 4 * len(line) > width or BREAKS.search(line):
        line = one_line(clip_line(line, match.spans, width))
    return f"Line {match.line_number}{' [def]' if match.is_definition else ''}: {line}"


def title_row(path: str, first: int, last: int, symbol: Symbol | None, more: str = "") -> str:
    name = f" ({symbol.kind} {one_line(symbol.qualified_name)}{more})" if symbol else ""
    return f"{quoted(path)}:{first}-{last}{name}"


class Rows:
    """One serves a whole answer. Source that it has written is not written again."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._written: dict[str, set[int]] = {}

    def under_title(self, symbol: Symbol | None, excerpts: Sequence[Excerpt]) -> list[str]:
        """Parts of one definition, which the row above them names."""
        rows = self._of_file(excerpts[0].path, (), excerpts, symbol) if excerpts else []
        return _with_headings(rows, is_full_page=False)

    def by_file(
        self,
        matches: Sequence[Match],
        excerpts: Sequence[Excerpt],
        in_worktrees: Container[str] = (),
    ) -> list[str]:
        files: dict[str, tuple[list[Match], list[Excerpt]]] = {}
        for match in matches:
            files.setdefault(match.path, ([], []))[0].append(match)
        for excerpt in excerpts:
            files.setdefault(excerpt.path, ([], []))[1].append(excerpt)
        rows: list[str | Symbol] = []
        for path, (own, shown) in files.items():
            if below := self._of_file(path, own, shown):
                status = own[0].git_status if own else None
                rows += ["", path_row(path, status, path in in_worktrees), *below]
        return _with_headings(rows[1:], is_full_page=len(matches) >= _FULL_PAGE_ROWS)

    def _of_file(
        self,
        path: str,
        matches: Sequence[Match],
        excerpts: Sequence[Excerpt],
        heading: Symbol | None = None,
    ) -> list[str | Symbol]:
        """A symbol stands for the heading above its lines."""
        texts, owners = self._texts(path, matches, excerpts)
        in_part = [excerpt.symbol for excerpt in excerpts]
        numbers, upcoming = sorted(texts), sorted(owners.keys() & texts.keys(), reverse=True)
        rows: list[str | Symbol] = []
        for number, following in zip(numbers, [*numbers[1:], sys.maxsize], strict=False):
            owner = heading
            if upcoming and upcoming[-1] == number:
                owner = owners[upcoming.pop()]
            elif upcoming and (later := owners[upcoming[-1]]):
                # A heading stands above the context that is its own.
                owner = later if (later.comment_start_line or later.start_line) <= number else owner
            if owner is not heading and owner != heading:
                if owner and (heading or _adds_to_its_line(owner)):
                    rows.append(heading := owner)
                elif heading:
                    heading = None
                    rows.append(_OUTSIDE)
            rows.append(texts[number])
            is_gap = following > number + 1
            if is_gap and heading and number < heading.end_line and heading in in_part:
                rows.append(
                    f"… {plural(min(following - 1, heading.end_line) - number, 'more line')}"
                )
        return rows

    def _texts(
        self, path: str, matches: Sequence[Match], excerpts: Sequence[Excerpt]
    ) -> tuple[dict[int, str], dict[int, Symbol | None]]:
        """Each line's row, and its definition where that is known."""
        width, written = self._width, self._written.setdefault(path, set())
        lines: dict[int, str] = {}
        owners: dict[int, Symbol | None] = {}
        near = [line for match in matches for line in match.before + match.after]
        for excerpt in excerpts:
            own = dict(enumerate(excerpt.text.split("\n"), excerpt.start_line))
            lines |= own
            if excerpt.symbol:
                owners = dict.fromkeys(own, excerpt.symbol) | owners
        for line in near:
            lines[line.line_number] = line.line
        longest = max(map(len, lines.values()), default=0)
        if 4 * longest > width or not "".join(lines.values()).replace("\t", "").isprintable():
            lines = {number: one_line(clip_line(it, (), width)) for number, it in lines.items()}
        texts = {n: f"{n}- {it}" if it else f"{n}-" for n, it in lines.items() if n not in written}
        for line in near:
            if line.is_match:
                texts[line.line_number] = f"Line {texts[line.line_number].replace('-', ':', 1)}"
        for match in matches:
            texts[match.line_number] = match_row(match, width)
            owners.setdefault(match.line_number, match.symbol)
        written.update(texts)
        return texts, owners


def _adds_to_its_line(symbol: Symbol) -> bool:
    """A definition of one line says all that its heading would, but a key lacks its path."""
    is_inner_key = symbol.kind == "key" and symbol.qualified_name != symbol.name
    return symbol.start_line < symbol.end_line or is_inner_key


def _with_headings(rows: list[str | Symbol], is_full_page: bool) -> list[str]:
    """Each heading has its lines, which make a read exact. The first get names, while they fit."""
    texts = [row if isinstance(row, str) else f"In {row.start_line}-{row.end_line}" for row in rows]
    symbols = {at: row for at, row in enumerate(rows) if not isinstance(row, str)}
    room = sys.maxsize
    if is_full_page:
        ranges = sum([len(texts[at]) + 1 for at in symbols])
        room = int((byte_size("\n".join(texts)) - ranges) * _HEADINGS_SHARE) - ranges
    for at, symbol in symbols.items():
        name, below = symbol.qualified_name, texts[at + 1]
        if " [def]: " in below[:20] and all(map(below.__contains__, name.split("."))):
            continue  # the row below has the name
        name = name if name.isprintable() else one_line(name)
        if (room := room - len(name.encode()) - 1) < 0:
            break
        texts[at] = f"In {name}{texts[at].removeprefix('In')}"
    return texts
