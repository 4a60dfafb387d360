"""Putting the definitions of several names together, with their helpers and callers."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ...options import DefinitionOptions
from ...results import Definition, DefinitionResult, Excerpt, Symbol
from ...symbols import SYMBOLS, NoOutlineError
from ..context import SearchContext
from ..coverage import merged
from ..definition import find_definitions
from ..excerpts.source import SourceFiles
from .aliases import original_name
from .callers import callers_of
from .helpers import helpers_of
from .places import definition_at

_LARGE_CLASS_LINES = 100
_CLASS_HEAD_LINES = 30
_CALLABLE = ("function", "method", "macro")
_MOST_CALLERS = 20
_IDENTIFIER = re.compile(r"[\w$]+[?!]?")
# As a grep would ask: `a\|b`, `a|` or `def a`.
_AS_PATTERN = re.compile(
    r"^\||(?<=\w)(?<!operator)\|$|\\(?=\|)"
    r"|(?:^|(?<=\|))(?:def|class|func|function|fn|struct) (?=\w+(?:$|\|))"
)
_BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^][]*\]")
_BETWEEN_NAMES = re.compile(r"(?<=[\w?!])(?<!operator)\s*[|,]\s*(?=[\w./$])")


def definitions_of(context: SearchContext, options: DefinitionOptions) -> DefinitionResult:
    answer = DefinitionResult(definitions=[], warnings=context.warnings)
    sources = SourceFiles(context.absolute)
    names = list(dict.fromkeys(name for text in options.name for name in _names_in(text)))
    best: list[Definition] = []
    for name in names:
        result = definition_at(context, name, sources) or _by_name(context, name, options)
        new = [each for each in result.definitions if each not in answer.definitions]
        best += new[:1]
        answer.definitions += new
        answer.total += result.total - (len(result.definitions) - len(new))
        answer.test_doubles += result.test_doubles
        answer.excerpts += result.excerpts
        answer.hints += result.hints
        answer.coverage = merged(answer.coverage, result.coverage)
        if names[1:] and not result.total:
            context.warn([f"no definition of {name} was found"])
    if options.related:
        _add_related(context, answer, best, sources)
    return answer


def _names_in(text: str) -> list[str]:
    """A heading or a test's title can have a comma too, but then it has spaces."""
    text = text.strip()
    text = group[1] if (group := re.fullmatch(r"\((?:\?:)?([^()]*\|[^()]*)\)", text)) else text
    masked = text = _AS_PATTERN.sub("", text) or text
    while _BRACKETS.search(masked):  # a comma between parameters parts no names
        masked = _BRACKETS.sub(lambda found: "_" * len(found[0]), masked)
    ends = [0, *(end for gap in _BETWEEN_NAMES.finditer(masked) for end in gap.span()), len(text)]
    parts = list(map(slice, ends[::2], ends[1::2]))
    return [text] if any(" " in masked[part] for part in parts) else [text[part] for part in parts]


def _by_name(context: SearchContext, name: str, options: DefinitionOptions) -> DefinitionResult:
    result = find_definitions(context, name, options)
    if result.total:
        return result
    original = original_name(context, name)
    if original and (renamed := find_definitions(context, original, options)).total:
        context.warn([f"{name} is {original}, imported under another name"])
        return renamed
    if options.related:
        _show_nearest(context, result, options)
    return result


def _show_nearest(
    context: SearchContext, result: DefinitionResult, options: DefinitionOptions
) -> None:
    """A hint that offers another name comes with that name's source, which spares the next call."""
    for hint in result.hints:
        other = hint.pattern if hint.kind == "spelling" else hint.arguments.get("name")
        if other:
            plain = replace(options, deep_hints=False, limit=1)
            for each in find_definitions(context.aside(), other, plain).definitions:
                result.excerpts.append(
                    Excerpt(each.path, each.symbol.start_line, each.text, each.symbol)
                )
                hint.message = f"The source above is that of the nearest name. {hint.message}"
            return


def _add_related(
    context: SearchContext, answer: DefinitionResult, best: list[Definition], sources: SourceFiles
) -> None:
    for definition in answer.definitions:
        source, symbol = sources[definition.path], definition.symbol
        _list_members(context, definition)
        comment = source.span(symbol.first_line, symbol.start_line - 1)
        answer.excerpts += source.excerpts(comment, symbol)
        source.shown.update(comment, _shown_lines(definition))
    for excerpt in answer.excerpts:
        sources[excerpt.path].shown.update(range(excerpt.start_line, excerpt.end_line + 1))
    bodies = [(sources[each.path], _shown_lines(each)) for each in best]
    answer.helpers = helpers_of(context, bodies, sources, context.defaults.max_excerpt_bytes // 2)
    printed = {(source.path, number) for source in sources.values() for number in source.shown}
    for definition in best:
        name = definition.symbol.name
        if _IDENTIFIER.fullmatch(name) and name not in answer.caller_counts:
            found, answer.caller_counts[name] = callers_of(
                context, definition, _MOST_CALLERS // len(best) + 1, printed
            )
            answer.callers += found
            printed.update((match.path, match.line_number) for match in found)


def _shown_lines(definition: Definition) -> range:
    start = definition.symbol.start_line
    return range(start, start + definition.text.count("\n") + bool(definition.text))


def _list_members(context: SearchContext, definition: Definition) -> None:
    """A large class keeps only the lines above its first member that has a body."""
    symbol = definition.symbol
    is_large = definition.truncated or symbol.end_line - symbol.start_line >= _LARGE_CLASS_LINES
    if symbol.kind in _CALLABLE or not is_large:
        return
    members = list(_members(context, definition))
    if bodies := [each.first_line for each in members if each.kind in _CALLABLE]:
        lines = max(1, min(bodies[0] - symbol.start_line, _CLASS_HEAD_LINES))
        definition.text = "\n".join(definition.text.split("\n")[:lines]).rstrip()
        definition.members, definition.truncated = members, True


def _members(context: SearchContext, definition: Definition) -> Iterator[Symbol]:
    owner = definition.symbol
    try:
        symbols = SYMBOLS.outline(context.absolute(definition.path), context.budget)
    except NoOutlineError:
        return
    last = owner.start_line
    for symbol in symbols:
        if last < symbol.start_line <= owner.end_line:
            last = symbol.end_line
            yield symbol
