"""Hints for a name whose definition was not found, or may not be the only one."""

import re
from collections.abc import Iterator

from ..options import CodeOptions, DefinitionOptions, GrepOptions
from ..output.escaping import code
from ..output.layout import plural
from ..results import Hint
from ..search.context import SearchContext
from ..search.definition.defined_at import defined_at
from ..search.definition.finder import Finder
from ..search.definition.located import Located
from ..search.definition.lookup import in_no_known_language
from ..search.definition.names import Name, readings_of
from ..search.definition.order import best_first
from ..search.scope import resolve_scopes
from ..search.selection import escaped
from .checks import NO_MATCH, besides, is_explained, run
from .left_out import submodule_hints
from .probe import Found, Probe, Retry, shown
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
    if not found:
        grep = GrepOptions(
            pattern=(escaped(bare),), path=options.path, deep_hints=options.deep_hints
        )
        probe = Probe(context.aside(), grep, is_other_tool=True)
        hints += _outside_the_path(probe, readings)
        if context.coverage(hits).complete:
            hints += _why_none(probe, readings[0], hits.paths)
        hints += submodule_hints(context)
    if paths := in_no_known_language(context, hits.paths):
        message = (
            f"{code(bare)} is also in {plural(len(paths), 'file')} whose language has no rules for "
            f"definitions, such as {code(paths[0])}."
        )
        hints.append(Hint("no-parser", message, re.escape(bare), path=paths[0]))
    return hints


def _why_none(probe: Probe[GrepOptions], name: Name, users: list[str]) -> list[Hint]:
    """`users` are the files that have the name as a word."""
    context, bare, hints = probe.context, name.bare, []
    if name.owners and (others := best_first(Finder(context).declared(Name(bare)))):
        places = dict.fromkeys(
            f"{code(it.entry.qualified_name)} in {code(it.path)}" for it in others
        )
        named = ", ".join(list(places)[:_MOST_OFFERED])
        message = (
            f"It is defined, but not under that qualifier: {named}. Ask for {code(bare)} alone."
        )
        hints.append(Hint("other-owner", message, count=len(others), arguments={"name": bare}))
    elif users:
        message = (
            f"{code(bare)} is in {plural(len(users), 'file')}, but no definition of it was found. "
            "It may be local, be made by a macro or come from a dependency: grep for it."
        )
        hints.append(Hint("not-defined", message, re.escape(bare), path=users[0]))
    if probe.options.deep_hints:
        if not (lines := probe.search({})):
            hints += run(probe, NO_MATCH)
        else:
            hints += besides(probe, lines.counts) if users else [_longer_name(probe, bare, lines)]
    if not is_explained(hints):  # of a name that is used, only longer names are worth offering
        hints += word_hints(
            context, CodeOptions(query=bare, path=probe.options.path, limit=3), bool(users)
        )
    return hints


def _longer_name(probe: Probe[GrepOptions], name: str, lines: Found) -> Hint:
    longer = [word for word in lines.words() if name in word][:_MOST_LONGER_NAMES]
    defined = defined_at(probe.context, longer, lines.hits) if lines.hits else {}
    if not (names := [word for word in defined if defined[word].best][:_MOST_OFFERED]):
        return probe.hint(Retry("not-defined", "It is only part of other text, in", {}), lines)
    message = f"It is only part of longer names. Ask for {' or '.join(map(code, names))}."
    path = defined[names[0]].best[0].path
    return Hint("longer-name", message, path=path, arguments={"name": names[0]})


def _outside_the_path(probe: Probe[GrepOptions], readings: list[Name]) -> Iterator[Hint]:
    if not (probe.options.deep_hints and probe.options.path):
        return
    wider = probe.context.aside()
    wider.scopes = resolve_scopes(wider.root, wider.cwd, ())
    wider.budget = probe.budget.at_most(probe.seconds / 2)
    if found := wider.run(lambda: next(filter(None, map(Finder(wider).find, readings)), [])):
        best = best_first(found)[0]
        path, lines = shown(wider, best.path), f"{best.entry.start_line}-{best.entry.end_line}"
        message = f"It is defined outside that path, at {code(path)} on lines {lines}."
        yield Hint(
            "outside",
            f"{message} Search again without a path.",
            None,
            len(found),
            path,
            {"path": None},
        )
