"""The answer of `definition`, for a model and for a terminal."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..results import Count, Definition, DefinitionResult, Excerpt
from .escaping import one_line, quoted
from .layout import MAX_LINE_BYTES, compose, empty_header, fit, found, notes_of, plural, text_size
from .model import place
from .outline import symbol_rows
from .rows import gap_row, rows_by_file, source_row
from .terminal import Printer, escape

_MORE = "Raise limit, or give a path or a qualified name, for the others."


def render_definitions(result: DefinitionResult, max_bytes: int) -> str:
    """Past `max_bytes` the helpers go first, then callers, later definitions, and last lines."""
    for field, least in (("helpers", 0), ("callers", 0), ("definitions", 1)):
        items = getattr(result, field)

        def render(count: int, field: str = field, items: list[object] = items) -> str:
            nonlocal result
            result = replace(result, **{field: items[:count]})
            return _text(result)

        text = fit(len(items), render, max_bytes, least)
        if text_size(text, max_bytes) <= max_bytes:
            return text
    longest = max((each.text.count("\n") + 1 for each in result.definitions), default=0)
    return fit(longest, lambda lines: _text(result, lines), max_bytes)


def definition_rows(result: DefinitionResult, printer: Printer) -> Iterator[str]:
    def source(text: str) -> Iterator[str]:
        for line in text.removesuffix("\n").split("\n"):
            yield (escape(line.removesuffix("\r")) if printer.terminal else line) + "\n"

    for at, definition in enumerate(result.definitions):
        symbol, origin = definition.symbol, definition.inherited_from
        lines = f"{printer.prefix(definition.path, ':')}{symbol.start_line}-{symbol.end_line}"
        name = symbol.qualified_name + (f", inherited from {origin}" if origin else "")
        yield ("\n" if at else "") + f"{lines}: {symbol.kind} {escape(name)}\n"
        yield from source(definition.text)
        if definition.truncated:
            yield printer.faint(f"[cut short; it goes on to line {symbol.end_line}]") + "\n"
    for excerpt in result.excerpts:
        yield f"\n{printer.prefix(excerpt.path, ':')}{excerpt.start_line}-{excerpt.end_line}:\n"
        yield from source(excerpt.text)


def _text(result: DefinitionResult, most_lines: int | None = None) -> str:
    shown = len(result.definitions)
    printed: set[tuple[str, int]] = set()
    rows: list[str] = []
    for definition in result.definitions:
        own = [each for each in result.excerpts if _is_part(each, definition)]
        rows += ["", *_source(definition, own, printed, most_lines)]
    for excerpt in result.excerpts:
        if not any(_is_part(excerpt, definition) for definition in result.definitions):
            lines = f"{quoted(excerpt.path)}:{excerpt.start_line}-{excerpt.end_line}"
            rows += [
                "",
                place(Definition(excerpt.path, excerpt.symbol)) if excerpt.symbol else lines,
            ]
            rows += _numbered(excerpt, printed).values()
            if excerpt.symbol and (left := excerpt.symbol.end_line - excerpt.end_line) > 0:
                rows.append(gap_row(left))
    if result.helpers:
        rows += ["", "Used above, going by name:"]
        rows += rows_by_file([], result.helpers, MAX_LINE_BYTES)
    if result.caller_counts:
        counts = (_callers_of(name, count) for name, count in result.caller_counts.items())
        listed = len(result.callers) < sum(
            c.total - c.in_tests for c in result.caller_counts.values()
        )
        first = f"; the first {len(result.callers)}" if listed else ""
        rows += ["", f"Callers outside the above, going by name: {', '.join(counts)}{first}"]
        rows += rows_by_file(result.callers, [], MAX_LINE_BYTES)
    doubles = (
        f"Not shown: {plural(result.test_doubles, 'test double')}." if result.test_doubles else ""
    )
    more = _MORE if shown + result.test_doubles < result.total else ""
    header = found(shown, result.total, "definition", "definitions")
    header = header if result.total else empty_header("No definition found", result.coverage)
    return compose(header, rows[1:], notes_of(result, doubles, more))


def _callers_of(name: str, count: Count) -> str:
    total = f"{count.total}" if count.is_complete else f"at least {count.total}"
    tests = f" ({count.in_tests} in tests)" if count.in_tests else ""
    return f"{total} of {one_line(name)}{tests}"


def _is_part(excerpt: Excerpt, definition: Definition) -> bool:
    return (excerpt.path, excerpt.symbol) == (definition.path, definition.symbol)


def _source(
    definition: Definition,
    parts: list[Excerpt],
    printed: set[tuple[str, int]],
    most_lines: int | None,
) -> Iterator[str]:
    symbol, path = definition.symbol, definition.path
    body = "\n".join(definition.text.removesuffix("\n").split("\n")[:most_lines])
    rows: dict[int, str] = {}
    for part in [Excerpt(path, symbol.start_line, body), *parts] if body else parts:
        rows |= _numbered(part, printed)
    yield place(definition)
    numbers = sorted(rows)
    for number, following in zip(numbers, [*numbers[1:], symbol.end_line + 1], strict=False):
        yield rows[number]
        if following > number + 1 and number >= symbol.start_line:
            yield gap_row(following - number - 1)
    if definition.members:
        yield f"Its {plural(len(definition.members), 'member')}:"
        yield from symbol_rows(definition.members, within=symbol)[:most_lines]
    elif definition.truncated and (not numbers or numbers[-1] >= symbol.end_line):
        yield "(Cut short: the rest of its source could not be told.)"


def _numbered(excerpt: Excerpt, printed: set[tuple[str, int]]) -> dict[int, str]:
    """The rows of those lines that no earlier definition has printed."""
    rows = {
        number: source_row(number, line.removesuffix("\r"), MAX_LINE_BYTES)
        for number, line in enumerate(excerpt.text.split("\n"), excerpt.start_line)
        if (excerpt.path, number) not in printed
    }
    printed.update((excerpt.path, number) for number in rows)
    return rows
