"""Hints for a name whose definition was not found, or may not be the only one."""

import re

from ..options import CodeOptions, DefinitionOptions, GrepOptions
from ..output.escaping import code
from ..output.layout import plural
from ..results import Hint
from ..search.context import SearchContext
from ..search.definition.finder import Finder, Name, readings_of
from ..search.definition.located import Located, best_first
from ..search.definition.lookup import defined_at, in_no_known_language
from ..search.selection import escaped, resolve_scopes
from .checks import NO_MATCH, besides, is_explained, run
from .left_out import submodule_hints
from .probe import Found, Probe, hint_budget, shown
from .words import word_hints

_MOST_OFFERED = 5
_MOST_LONGER_NAMES = 20  # each is looked up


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
    readings, hints = readings_of(name), list[Hint]()
    bare = found[0].entry.name if found else readings[0].bare
    hits = finder.files_with(bare)
    if not found and options.deep_hints and options.path:
        hints += _outside_the_path(context.aside(), readings)
    if not found and context.coverage(hits).complete:
        hints += _why_none(context.aside(), options, readings[0], hits.paths)
    if paths := in_no_known_language(context, hits.paths):
        message = (
            f"{code(bare)} is also in {plural(len(paths), 'file')} whose language has no rules for "
            f"definitions, such as {code(paths[0])}."
        )
        hints.append(Hint("no-parser", message, re.escape(bare), path=paths[0]))
    return hints if found else hints + submodule_hints(context)


def _why_none(
    context: SearchContext, options: DefinitionOptions, name: Name, users: list[str]
) -> list[Hint]:
    """`users` are the files that have the name as a word."""
    bare, hints = name.bare, []
    if name.owners and (others := best_first(Finder(context).declared(Name(bare)))):
        places = (f"{code(it.entry.qualified_name)} in {code(it.path)}" for it in others)
        named = ", ".join(list(dict.fromkeys(places))[:_MOST_OFFERED])
        message = f"{code(bare)} is defined under another qualifier: {named}. Ask for it alone."
        hints.append(Hint("other-owner", message, count=len(others), arguments={"name": bare}))
    elif users:
        message = (
            f"{code(bare)} is in {plural(len(users), 'file')}, but no definition of it was found. "
            "It may be local, be made by a macro or come from a dependency: grep for it."
        )
        hints.append(Hint("not-defined", message, re.escape(bare), path=users[0]))
    if options.deep_hints:
        grep = GrepOptions(pattern=(escaped(bare),), path=options.path, deep_hints=True)
        probe = Probe(context, grep, is_other_tool=True)
        if not (lines := probe.search({})):
            hints += run(probe, NO_MATCH)
        else:
            hints += besides(probe, lines) if users else _longer_name(probe, bare, lines)
    asked = CodeOptions(query=bare, path=options.path)
    # Of a name that is used, only longer names are worth offering.
    return hints if is_explained(hints) else hints + word_hints(context, asked, bool(users))


def _longer_name(probe: Probe[GrepOptions], name: str, lines: Found) -> list[Hint]:
    longer = [word for word in lines.words() if name in word][:_MOST_LONGER_NAMES]
    defined = defined_at(probe.context, longer, lines.hits) if longer and lines.hits else {}
    finding = f"{code(name)} is only part of"
    if not (names := [word for word in defined if defined[word].best][:_MOST_OFFERED]):
        return probe.hints("not-defined", f"{finding} other text, in", {}, lines)
    message = f"{finding} longer names. Ask for {' or '.join(map(code, names))}."
    path = defined[names[0]].best[0].path
    return [Hint("longer-name", message, path=path, arguments={"name": names[0]})]


def _outside_the_path(wider: SearchContext, readings: list[Name]) -> list[Hint]:
    wider.scopes = resolve_scopes(wider.root, wider.cwd, ())
    wider.budget = hint_budget(wider, is_deep=True)
    if not (found := wider.run(lambda: next(filter(None, map(Finder(wider).find, readings)), []))):
        return []
    best = best_first(found)[0]
    path, entry = shown(wider, best.path), best.entry
    message = (
        f"{code(entry.name)} is defined outside that path, at {code(path)} on lines "
        f"{entry.start_line}-{entry.end_line}. Search again without a path."
    )
    return [Hint("outside", message, count=len(found), path=path, arguments={"path": None})]
