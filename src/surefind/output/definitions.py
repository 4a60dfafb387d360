"""The answer of `definition`, for a model and for a terminal: the source, and then its uses."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from ..results import Definition, DefinitionResult, Excerpt, Implementation, Use, UseCount
from .escaping import one_line, quoted, some_of
from .layout import MAX_LINE_BYTES, compose, cursor_note, empty_header, found, notes_of, plural
from .model import place
from .outline import symbol_rows
from .rows import Rows, title_row
from .terminal import Printer, escape

_MORE = "For the others, give a path or a qualified name, or raise limit."
_ALL_USES = 'For every use, repeat the call with uses "all".'

_LINE_BYTES = 300
_MOST_NAMED = 8  # receivers or test files
_MOST_IMPLEMENTATIONS = 20
_RELATIONS = {True: "overrides or implements", False: "is implemented or overridden by"}
_WITHHELD = "(left out, since it may hold a secret)"


def line_width(max_bytes: int) -> int:
    return min(MAX_LINE_BYTES, max_bytes // 4)


def render_definitions(result: DefinitionResult, max_bytes: int) -> str:
    writer, rows, others = Rows(line_width(max_bytes)), [], result.excerpts
    for definition in result.definitions:
        whole = definition.path, definition.symbol
        own = [each for each in others if (each.path, each.symbol) == whole]
        others = [each for each in others if (each.path, each.symbol) != whole]
        rows += ["", place(definition), *_source(writer, definition, own)]
    for (path, symbol), group in groupby(others, lambda each: (each.path, each.symbol)):
        own = list(group)
        first, last = (symbol or own[0]).start_line, (symbol or own[-1]).end_line
        if below := writer.under_title(symbol, own):
            rows += ["", title_row(path, first, last, symbol), *below]
    if helpers := writer.by_file([], result.helpers):
        rows += ["", "Used above:", *helpers]
    rows += use_rows(result)
    shown, doubles = len(result.definitions), result.test_doubles
    notes = (
        f"Not shown: {plural(doubles, 'test double')}." if doubles else "",
        _MORE if shown + doubles < result.total else "",
        cursor_note(result),
        _ALL_USES if any(count.unlisted for count in result.use_counts) else "",
    )
    header = found(shown, result.total, "definition", "definitions")
    header = header if result.total else empty_header("No definition found", result.coverage)
    return compose(header, rows[1:], notes_of(result, *notes))


def definition_rows(result: DefinitionResult, printer: Printer) -> Iterator[str]:
    def source(text: str) -> Iterator[str]:
        return (f"{printer.source(line)}\n" for line in text.removesuffix("\n").split("\n"))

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
    for count in result.use_counts:
        yield f"\n{escape(_header(count))}\n"
        for use in (it for it in result.uses + result.imports if it.name == count.name):
            start = f"{printer.prefix(use.path, ':')}{use.line_number}"
            mark = "import" if use.reason == "import" else use.certainty
            yield f"{start}:{mark}:{printer.source(use.line) or _WITHHELD}\n"


def _source(writer: Rows, definition: Definition, parts: list[Excerpt]) -> list[str]:
    symbol = definition.symbol
    body = Excerpt(definition.path, symbol.start_line, definition.text, symbol)
    rows = writer.under_title(symbol, [body, *parts] if definition.text else parts)
    if definition.members:
        rows.append(f"Its {plural(len(definition.members), 'member')}:")
        rows += symbol_rows(definition.members, within=symbol)
    elif definition.text and not rows:
        rows.append("(Its source is above.)")
    elif definition.truncated and (
        not rows or (definition.text and body.end_line >= symbol.end_line)
    ):
        rows.append("(Cut short: the rest of its source is not shown.)")
    return rows


def use_rows(result: DefinitionResult) -> Iterator[str]:
    for count in result.use_counts:
        name, uses = count.name, [use for use in result.uses if use.name == count.name]
        yield from _implementations([it for it in result.implementations if it.name == name])
        yield from ("", _header(count), *_rows([it for it in uses if it.certainty == "certain"]))
        unlisted = []
        for reason in dict.fromkeys([*count.reasons, *filter(None, (use.reason for use in uses))]):
            own = [use for use in uses if use.reason == reason]
            group = f"{one_line(reason)} ({count.reasons.get(reason, len(own))})"
            if own:
                yield from ("", f"Possible, {group}:", *_rows(own))
            else:
                unlisted.append(group)
        if imports := [it for it in result.imports if it.name == name]:
            yield from ("", "Imported or declared:", *_rows(imports))
        tests = [f"{quoted(it.path)} ({it.count})" for it in result.test_files if it.name == name]
        for title, items in (("Also possible:", unlisted), ("In tests:", tests)):
            if items and count.unlisted:
                yield f"{title} {some_of(items, str, _MOST_NAMED)}"


def _header(count: UseCount) -> str:
    text = f"Uses of {one_line(count.name)}: {count.certain} certain, {count.possible} possible"
    text += "" if count.is_complete else ", and there may be more in files that were not read"
    others = [f"{count.others} of other things"] * bool(count.others)
    if count.mentions:
        others.append(plural(count.mentions, "comment or import", "comments or imports"))
    return text + (f" (besides {', '.join(others)})" if others else "")


def _rows(uses: Sequence[Use]) -> list[str]:
    shown = [it if it.line else replace(it, line=_WITHHELD) for it in uses]
    return Rows(_LINE_BYTES).by_file(shown, [])


def _implementations(related: list[Implementation]) -> Iterator[str]:
    for is_base, title in _RELATIONS.items():
        if own := [it for it in related if it.is_base == is_base]:
            yield from ("", f"{one_line(own[0].name)} {title}:")
            for it in own[:_MOST_IMPLEMENTATIONS]:
                name = f" {one_line(it.symbol.qualified_name)}" if it.symbol else ""
                yield f"{quoted(it.path)}:{it.line_number}{name}"
            if rest := own[_MOST_IMPLEMENTATIONS:]:
                yield f"… {len(rest)} more"
