"""The definition at a `path:line`, as a stack trace gives one."""

import os
import re

from ...engine.request import Selection
from ...output.escaping import code
from ...results import Definition, DefinitionResult, Hint, Symbol
from ...symbols import SYMBOLS, NoOutlineError
from ...system.paths import from_directory, openable, shared_start
from ..context import SearchContext
from ..excerpts.parts import take_lines
from ..excerpts.source import SourceFile, SourceFiles
from ..scope import resolve_scopes

_PLACE = re.compile(r'(?:file://)?(.*[./\\].*?):(\d{1,9})(?::\d+)?|File "(.+)", line (\d{1,9}).*')
_WHOLE_LINES = 100
_PART_BYTES = 3000
_HOLDERS = ("class", "interface", "struct", "trait", "impl", "module", "object", "enum")
_CHOICES_NAMED = 5


def definition_at(
    context: SearchContext, text: str, sources: SourceFiles
) -> DefinitionResult | None:
    """None if the text is no place. A line outside every definition gives the code around it."""
    if not (place := _PLACE.fullmatch(text.strip())):
        return None
    written, line = place[1] or place[3], int(place[2] or place[4])
    paths = _files_named(context, written)
    if len(paths) != 1:
        choices = ", ".join(map(code, paths[:_CHOICES_NAMED]))
        message = (
            f"{code(written)} could be {choices}."
            if paths
            else f"No file is named {code(written)}."
        )
        return DefinitionResult(definitions=[], hints=[Hint("no-file", message)])
    source = sources[paths[0]]
    if not _is_the_same(written, source.path, context):
        message = f"No file is named {code(written)}. The nearest is {code(source.path)}."
        return DefinitionResult(definitions=[], hints=[Hint("no-file", message)])
    if not 0 < line <= len(source):
        fault = f"has {len(source)} lines" if source else "is empty, too large or unreadable"
        return DefinitionResult(
            definitions=[], hints=[Hint("no-line", f"{code(written)} {fault}.")]
        )
    symbol = _symbol_around(context, source, line)
    result = DefinitionResult(definitions=[], coverage=context.coverage())
    if symbol:
        is_long = symbol.end_line - symbol.start_line >= _WHOLE_LINES
        lines = (
            source.statement(symbol.start_line)
            if is_long
            else source.span(symbol.start_line, symbol.end_line)
        )
        result.total = 1
        result.definitions = [
            Definition(source.path, symbol, each.text, is_long)
            for each in source.excerpts(lines, symbol)
        ]
        source.shown.update(lines)
    if line not in source.shown and not (symbol and line < symbol.start_line):
        around, _ = take_lines(source, symbol, [line], _PART_BYTES)
        result.excerpts = list(source.excerpts({line, *around}, symbol))
    if not symbol:
        result.hints = [
            Hint("no-symbol", f"Line {line} is in no definition; the code around it is given.")
        ]
    return result


def _is_the_same(written: str, path: str, context: SearchContext) -> bool:
    """The file's name alone does not make a library's file the project's."""
    if os.path.isfile(openable(from_directory(context.cwd, written))):
        return True
    parts, own = re.split(r"[/\\]", written)[::-1], path.split("/")[::-1]
    is_same = shared_start(parts, own) >= min(2, len(parts), len(own))
    context.warn([f"{written} is taken to be {path}"] if is_same else [])
    return is_same


def _files_named(context: SearchContext, written: str) -> list[str]:
    """A trace may come from another machine, so failing the path, those that end most like it."""
    if os.path.isfile(openable(from_directory(context.cwd, written))):
        return [resolve_scopes(context.root, context.cwd, [written])[0].display_path]
    parts = re.split(r"[/\\]", written)[::-1]
    if not parts[0].isprintable() or not parts[0].strip():
        return []
    glob = re.sub(r"\W", r"[\g<0>]", parts[0]).replace("[!]", r"\!").replace("[^]", "^")
    selection = Selection(cwd=context.cwd, scopes=context.scopes, globs=(glob,))
    paths = context.engine.list_files(selection, "path", 0, None, context.budget).paths
    shared = {path: shared_start(parts, path.split("/")[::-1]) for path in paths}
    return [path for path, count in shared.items() if count == max(shared.values())]


def _symbol_around(context: SearchContext, source: SourceFile, line: int) -> Symbol | None:
    """The outermost function that can be shown whole, since a callback alone says little."""
    try:
        symbols = SYMBOLS.outline(source.absolute, context.budget)
    except NoOutlineError as error:
        context.warn([f"no symbols for {source.path}: {error}"])
        return None
    around = [each for each in symbols if each.first_line <= line <= each.end_line]
    short = (
        s for s in around if s.end_line - s.start_line < _WHOLE_LINES and s.kind not in _HOLDERS
    )
    return next(short, around[-1] if around else None)
