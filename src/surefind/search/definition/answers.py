"""The answer to `definition`, and the "Defined at" line of a grep."""

from collections.abc import Sequence
from typing import NamedTuple

from ...engine.base import Hits
from ...options import DefinitionOptions
from ...output.escaping import quoted
from ...results import Definition, DefinitionResult
from ...symbols import Role, language_at
from ..context import SearchContext
from ..file_kinds import holds_code, is_test
from ..parse_ahead import parse_ahead
from .finder import Finder, failure_warnings
from .lookup import Effort, Lookup
from .names import readings_of
from .order import best_first, path_rank

_BEST_LINES = 150
_OTHER_LINES = 40
_MAX_DEFINED_AT = 3
_MAX_SIFTED_FILES = 200  # prose has only headings, but telling it from code takes time too
_GREP_EFFORT = Effort(lines=5000, parsed_bytes=128 << 10)
_GREP_EFFORT_ONCE_FOUND = Effort(lines=300, parsed_bytes=64 << 10)


class DefinedAt(NamedTuple):
    best: list[Definition]  # up to three, without their text
    total: int
    is_complete: bool  # False if some files were not parsed, so that there may be more


def find_definitions(
    context: SearchContext, name: str, options: DefinitionOptions
) -> DefinitionResult:
    """For one name, as its caller wrote it."""
    readings = readings_of(name)
    parse_ahead(context)
    finder = Finder(context, is_patient=options.limit is None)  # one who wants all will wait
    found = next(filter(None, map(finder.find, readings)), [])
    coverage = context.coverage(*finder.searches.values())
    has_real = options.related and any(each.is_real and not is_test(each.path) for each in found)
    shown = [each for each in found if not (has_real and is_test(each.path))]
    return DefinitionResult(
        definitions=[
            each.with_source(_OTHER_LINES if rank else _BEST_LINES)
            for rank, each in enumerate(best_first(shown)[: options.limit])
        ],
        total=len(found),
        test_doubles=len(found) - len(shown),
        coverage=coverage,
        hints=context.explain.definition_hints(context, options, name, finder, found),
        warnings=context.warnings,
    )


def defined_at(context: SearchContext, names: Sequence[str], hits: Hits) -> dict[str, DefinedAt]:
    """Where each name is defined, within the files of a finished grep."""
    if not names:
        return {}
    lookup = Lookup(context, hits, names)
    files: Sequence[int] = range(len(hits.paths))
    if len(files) <= _MAX_SIFTED_FILES:
        files = [file for file in files if holds_code(hits.paths[file])]
    lookup.run(files, _GREP_EFFORT, _GREP_EFFORT_ONCE_FOUND)
    context.warn(failure_warnings(lookup))
    is_complete = not (lookup.unread or lookup.failures)
    answers = {}
    for name in names:
        found = [
            each
            for each in lookup.found
            if each.entry.name == name and each.entry.role not in (Role.PROTOTYPE, Role.LABEL)
        ]
        best = best_first(found)[:_MAX_DEFINED_AT]
        # A test double or a copy must not pass for the real one, which may be where we cannot tell.
        if best and any(rank := path_rank(best[0].path)):
            better = [path for path in hits.paths if path_rank(path) < rank]
            if unknown := without_grammar(context, better):
                where = f"{quoted(unknown[0])}, whose language has no rules for definitions"
                context.warn([f"{name} is also in {where}"])
        elif not best and lookup.unread and len(names) == 1:
            context.warn([f"{name} may be defined in files that there was no time to parse"])
        definitions = [Definition(each.path, each.entry.symbol()) for each in best]
        answers[name] = DefinedAt(definitions, len(found), is_complete)
    return answers


def without_grammar(context: SearchContext, paths: list[str]) -> list[str]:
    """Those that hold code in a language with no rules for definitions."""
    return [path for path in paths if not language_at(context.absolute(path)) and holds_code(path)]
