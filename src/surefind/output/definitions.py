"""The answer of `definition`, for a model and for a terminal."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from ..results import Count, Definition, DefinitionResult, Excerpt
from .escaping import one_line, quoted
from .layout import MAX_LINE_BYTES, compose, empty_header, fit, found, notes_of, plural, text_size
from .model import place
from .outline import symbol_rows
from .rows import gap_row, rows_by_file, source_row
from .terminal import Printer, escape

_CALLER_BYTES = 300
_MORE = "Raise limit, or give a path or a qualified name, for the others."
_NO_ROOM = "The others did not fit. Give a path or a qualified name for them."


def render_definitions(result: DefinitionResult, max_bytes: int) -> str:
    """Past `max_bytes` the helpers go first, then callers, lesser definitions, and last lines."""
    width, every = min(MAX_LINE_BYTES, max_bytes // 4), result.definitions
    best = {each.symbol.name: each for each in reversed(every)}  # of each name
    ranked = sorted(every, key=lambda each: each is not best[each.symbol.name])
    kept = {
        "helpers": len(result.helpers),
        "callers": len(result.callers),
        "definitions": len(every),
    }
    kept["lines"] = max(
        (each.text.count("\n") + 1 + len(each.members) for each in every), default=0
    )

    def render(part: str, count: int) -> str:
        kept[part] = count
        dropped = ranked[kept["definitions"] :]
        shorter = replace(
            result,
            helpers=result.helpers[: kept["helpers"]],
            callers=result.callers[: kept["callers"]],
            definitions=[each for each in every if each not in dropped],
            excerpts=[e for e in result.excerpts if not any(_is_part(e, d) for d in dropped)],
        )
        return _text(shorter, kept["lines"], width, _NO_ROOM if dropped else _MORE)

    steps = [
        ("helpers", 0),
        ("callers", 0),
        ("definitions", len(best)),
        ("lines", 1),
        ("definitions", 1),
    ]
    for part, least in steps:
        text = fit(kept[part], partial(render, part), max_bytes, least)
        if text_size(text, max_bytes) <= max_bytes:
            break
    return text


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


def _text(result: DefinitionResult, most_lines: int, width: int, for_others: str) -> str:
    shown = len(result.definitions)
    printed: set[tuple[str, int]] = set()
    rows: list[str] = []
    for definition in result.definitions:
        own = [each for each in result.excerpts if _is_part(each, definition)]
        rows += ["", *_source(definition, own, printed, most_lines, width)]
    for excerpt in result.excerpts:
        if not any(_is_part(excerpt, definition) for definition in result.definitions):
            lines = f"{quoted(excerpt.path)}:{excerpt.start_line}-{excerpt.end_line}"
            rows += [
                "",
                place(Definition(excerpt.path, excerpt.symbol)) if excerpt.symbol else lines,
            ]
            rows += _numbered(excerpt, printed, width).values()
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
        first = f"; {len(result.callers)} listed" if listed else ""
        rows += ["", f"Callers outside the above, going by name: {', '.join(counts)}{first}"]
        rows += rows_by_file(result.callers, [], min(width, _CALLER_BYTES))
    doubles = (
        f"Not shown: {plural(result.test_doubles, 'test double')}." if result.test_doubles else ""
    )
    more = for_others if shown + result.test_doubles < result.total else ""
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
    most_lines: int,
    width: int,
) -> Iterator[str]:
    symbol, path = definition.symbol, definition.path
    body = "\n".join(definition.text.removesuffix("\n").split("\n")[:most_lines])
    rows: dict[int, str] = {}
    for part in [Excerpt(path, symbol.start_line, body), *parts] if body else parts:
        rows |= _numbered(part, printed, width)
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


def _numbered(excerpt: Excerpt, printed: set[tuple[str, int]], width: int) -> dict[int, str]:
    """The rows of those lines that no earlier definition has printed."""
    rows = {
        number: source_row(number, line.removesuffix("\r"), width)
        for number, line in enumerate(excerpt.text.split("\n"), excerpt.start_line)
        if (excerpt.path, number) not in printed
    }
    printed.update((excerpt.path, number) for number in rows)
    return rows
