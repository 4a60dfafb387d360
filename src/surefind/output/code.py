"""The answer of `search_code`, for a model and for a terminal."""

from collections.abc import Iterator

from ..results import CodeHit, CodeResult
from .escaping import one_line, quoted
from .layout import MAX_LINE_BYTES, compose, empty_header, fit, notes_of, plural
from .rows import gap_row, rows_by_file, source_row
from .terminal import Printer, escape


def render_code(result: CodeResult, max_bytes: int) -> str:
    """Past `max_bytes`, the other source goes, and then the last hits."""
    if not result.hits:
        return compose(empty_header("No code found", result.coverage), [], notes_of(result))

    def render(count: int) -> str:
        hits = plural(min(count, len(result.hits)), "weak hit" if result.is_weak else "hit")
        rows = [row for hit in result.hits[:count] for row in ("", *_rows(hit))]
        if others := result.excerpts[: max(count - len(result.hits), 0)]:
            rows += ["", "Also in these files:", *rows_by_file([], others, MAX_LINE_BYTES)]
        return compose(f"Found {hits}, best first", rows[1:], notes_of(result))

    return fit(len(result.hits) + len(result.excerpts), render, max_bytes)


def code_rows(result: CodeResult, printer: Printer) -> Iterator[str]:
    for at, hit in enumerate(result.hits):
        name = f" {hit.symbol.kind} {escape(hit.symbol.qualified_name)}" if hit.symbol else ""
        gap = "\n" if at else ""
        yield f"{gap}{printer.prefix(hit.path, ':')}{hit.start_line}-{hit.end_line}:{name}\n"
        for number, line in _numbered(hit):
            yield f"{printer.faint(f'{number}-')}{escape(line) if printer.terminal else line}\n"


def _rows(hit: CodeHit) -> Iterator[str]:
    name = f" ({hit.symbol.kind} {one_line(hit.symbol.qualified_name)})" if hit.symbol else ""
    yield f"{quoted(hit.path)}:{hit.start_line}-{hit.end_line}{name}"
    following = [*hit.line_numbers[1:], hit.end_line + 1]
    for (number, line), after in zip(_numbered(hit), following, strict=True):
        yield source_row(number, line, MAX_LINE_BYTES)
        if after > number + 1 and len(following) > 1:
            yield gap_row(after - number - 1)


def _numbered(hit: CodeHit) -> Iterator[tuple[int, str]]:
    return zip(hit.line_numbers, hit.text.split("\n"), strict=True)
