"""Hints for a name whose definition was not found, or may not be the only one."""

import re
from collections import Counter

from ..engine.base import LineRange
from ..engine.request import Selection
from ..options import DefinitionOptions, GrepOptions
from ..output.escaping import code
from ..results import Hint
from ..search.context import SearchContext
from ..search.definition.finder import Finder
from ..search.definition.located import Located
from ..search.definition.lookup import Effort, Lookup
from ..search.definition.names import Name, readings_of
from ..search.definition.order import best_first
from ..search.file_kinds import holds_code
from ..search.scope import resolve_scopes
from ..symbols import language_at
from ..system.paths import relative_to
from .by_words import is_explained, name_word_hints
from .no_results import name_hints
from .probe import hint_budget
from .wording import counted

_MAX_OFFERED = 5
_MAX_FILES = 100
_LINES_PER_FILE = 20
_MAX_LONGER_NAMES = 20
_EFFORT = Effort(lines=2000, parsed_bytes=256 << 10)


def definition_hints(
    context: SearchContext,
    options: DefinitionOptions,
    name: str,
    finder: Finder,
    found: list[Located],
) -> list[Hint]:
    """For one name as its caller wrote it, of which `finder` has `found` these definitions."""
    if not context.defaults.hints:
        return []
    readings = readings_of(name)
    bare = found[0].entry.name if found else readings[0].bare
    hits = finder.files_with(bare)
    unknown = [p for p in hits.paths if not language_at(context.absolute(p)) and holds_code(p)]
    hints: list[Hint] = []
    if not found and context.coverage(hits).complete:
        hints += _why_none(context, finder, readings[0], options)
    hints += without_grammar(bare, unknown)
    if not found and options.deep_hints and options.path:
        hints[:0] = _outside_the_path(context, readings)
    return hints


def _why_none(
    context: SearchContext, finder: Finder, name: Name, options: DefinitionOptions
) -> list[Hint]:
    paths = finder.files_with(name.bare).paths
    if name.owners and (others := Finder(context.aside()).declared(Name(name.bare))):
        advice = [other_owners(name.bare, best_first(others))]
    else:
        advice = [only_used(name.bare, paths)] if paths else []
    if options.deep_hints:
        longer = [] if paths else longer_names(context.aside(), name.bare)
        advice += longer or name_hints(context, name.bare, options.path, is_used=bool(paths))
    if not is_explained(advice):
        advice += name_word_hints(context, name.bare, options.path, is_used=bool(paths))
    return advice


def _outside_the_path(context: SearchContext, readings: list[Name]) -> list[Hint]:
    wider = context.aside()
    wider.scopes = resolve_scopes(context.root, context.cwd, ())
    wider.budget = hint_budget(context, is_deep=True)
    found = wider.run(lambda: next(filter(None, map(Finder(wider).find, readings)), []))
    return [outside(context, best_first(found))] if found else []


def other_owners(name: str, found: list[Located]) -> Hint:
    others = dict.fromkeys(f"{each.entry.qualified_name} in {each.path}" for each in found)
    message = (
        f"{name} is defined, but not under that qualifier: "
        f"{', '.join(list(others)[:_MAX_OFFERED])}. Ask for {code(name)} alone."
    )
    return Hint("other-owner", message, count=len(found), arguments={"name": name})


def only_used(name: str, paths: list[str]) -> Hint:
    message = (
        f"{name} is in {counted(len(paths), 'file')}, but no definition of it was found. "
        "It may be local, be made by a macro or come from a dependency: grep for it."
    )
    return Hint("not-defined", message, re.escape(name), path=paths[0])


def without_grammar(name: str, paths: list[str]) -> list[Hint]:
    if not paths:
        return []
    message = (
        f"{name} is also in {counted(len(paths), 'file')} whose language has no rules for "
        f"definitions, such as {paths[0]}."
    )
    return [Hint("no-parser", message, re.escape(name), path=paths[0])]


def outside(context: SearchContext, found: list[Located]) -> Hint:
    best = found[0]
    path = relative_to(context.cwd, best.absolute) or best.absolute
    message = (
        f"It is defined outside that path, at {code(path)} on lines "
        f"{best.entry.start_line}-{best.entry.end_line}. Search again without a path."
    )
    return Hint("outside", message, count=len(found), path=path, arguments={"path": None})


def longer_names(context: SearchContext, name: str) -> list[Hint]:
    """The defined names that contain one which is no word of any file."""
    options = GrepOptions(pattern=(name,), fixed_string=True, max_count=_LINES_PER_FILE)
    selection = Selection(cwd=context.cwd, scopes=context.scopes)
    hits = context.engine.grep(options, selection, 0, hint_budget(context, is_deep=True))
    files = range(min(len(hits.paths), _MAX_FILES))
    word = re.compile(rf"\b\w*{re.escape(name)}\w*")
    seen = Counter(
        longer
        for lines in hits.read_lines([LineRange(file, 0, _LINES_PER_FILE) for file in files])
        for match in lines.matches
        for longer in word.findall(match.line[:500])
    )
    if not seen:
        return []
    lookup = Lookup(context, hits, [longer for longer, _ in seen.most_common(_MAX_LONGER_NAMES)])
    lookup.run(files, _EFFORT, _EFFORT)
    if not (found := best_first(lookup.found)):
        return []
    names = list(dict.fromkeys(each.entry.name for each in found))[:_MAX_OFFERED]
    message = f"{name} is only part of longer names. Ask for {' or '.join(map(code, names))}."
    return [Hint("longer-name", message, path=found[0].path, arguments={"name": names[0]})]
