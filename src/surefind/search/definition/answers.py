"""The answers to `definition` and `outline`."""

import os
import re
from collections.abc import Iterator

from ...engine.base import Hits
from ...errors import UsageError
from ...options import DefinitionOptions
from ...results import DefinitionResult, Hint, OutlineResult
from ...symbols import SYMBOLS, NoOutlineError
from ...system.paths import relative_to
from ..context import SearchContext
from ..hints.wording import code, counted
from .located import Located
from .lookup import Lookup, also_without_rules, has_no_rules
from .order import best_first

_LOOKUP_SECONDS = 1.5  # for a name that thousands of files hold
_SECONDS_WITH_A_GOOD_ONE = 0.25
_CUT_SHORT = "{} is common, so only the likeliest files were read; give a path to look elsewhere"
_PATIENT_SECONDS = 3600.0
_BEST_LINES = 150
_OTHER_LINES = 40
_SEPARATOR = re.compile(r"::|\.|(?<=\w)(?:\\|#|->)(?=\w)")  # also as PHP and Ruby write them


def find_definitions(context: SearchContext, options: DefinitionOptions) -> DefinitionResult:
    *owners, name = _parts_of(options.name)
    is_patient = options.limit is None  # one who asks for them all is ready to wait
    lookup = Lookup(context, name, _PATIENT_SECONDS if is_patient else _LOOKUP_SECONDS)
    patience = None if is_patient else _SECONDS_WITH_A_GOOD_ONE
    found = lookup.likely(owners, patience)
    if not (lookup.is_cut_short or any(e.is_real and e.is_owned_by(owners) for e in found)):
        found = lookup.thorough() or found or (lookup.likely([], patience) if owners else [])
    wanted = [each for each in found if each.is_owned_by(owners)]
    without_rules = [] if lookup.is_cut_short else lookup.holders_among(has_no_rules)
    hints = [*_languages_left_out(name, without_rules)]
    context.unjudged.update(lookup.unjudged)
    context.warn(f"not every definition could be told: {reason}" for reason in lookup.failures)
    if lookup.is_cut_short and not context.budget.is_spent():
        context.warn([_CUT_SHORT.format(name)])
    best = best_first(wanted)[: options.limit]
    coverage = context.coverage(*lookup.searches)
    if not wanted and coverage.complete:
        hints[:0] = _why_none(name, lookup.holders, found)
    return DefinitionResult(
        definitions=[
            each.with_source(_OTHER_LINES if rank else _BEST_LINES)
            for rank, each in enumerate(best)
        ],
        total=len(wanted),
        coverage=coverage,
        hints=hints if context.defaults.hints else [],
        warnings=context.warnings,
    )


def hints_outside_path(context: SearchContext, options: DefinitionOptions) -> list[Hint]:
    """After a zero within a path. The context and options are those of a search without it."""
    result = find_definitions(context, options)
    if not result.definitions:
        return []
    best = result.definitions[0]
    absolute = context.absolute(best.path)
    path, symbol = relative_to(context.cwd, absolute) or absolute, best.symbol
    message = (
        f"It is defined outside that path, at {code(path)} on lines "
        f"{symbol.start_line}-{symbol.end_line}. Search again without a path."
    )
    return [Hint("outside", message, count=result.total, path=path, arguments={"path": None})]


def outline_of(context: SearchContext) -> OutlineResult:
    scope = context.scopes[0]
    if scope.is_dir or len(context.scopes) > 1:
        raise UsageError(
            f"an outline is of one file, and {scope.argument_path or os.curdir} is not one"
        )
    try:
        return OutlineResult(
            path=scope.display_path, symbols=SYMBOLS.outline(scope.canonical_path, context.budget)
        )
    except NoOutlineError as error:
        return OutlineResult(path=scope.display_path, symbols=[], warnings=[f"no outline: {error}"])


def _parts_of(qualified: str) -> list[str]:
    name = qualified.strip().removeprefix("::").removeprefix("\\")
    parts = _SEPARATOR.split(name if name.endswith("operator()") else name.removesuffix("()"))
    if not all(parts) or not name.isprintable():
        raise UsageError(f"{qualified!r} is not a name, such as save or Model.save")
    return parts


def _why_none(name: str, hits: Hits, found: list[Located]) -> Iterator[Hint]:
    if found:
        others = [f"{each.entry.qualified_name} in {each.path}" for each in best_first(found)]
        message = (
            f"{name} is defined, but not under that qualifier: "
            f"{', '.join([*dict.fromkeys(others)][:5])}. Ask for {code(name)} alone."
        )
        yield Hint("other-owner", message, count=len(found), arguments={"name": name})
    elif hits.paths:
        message = (
            f"{name} is in {counted(len(hits.paths), 'file')}, but no definition of it was found. "
            "It may be a field, be made by a macro or come from a dependency: grep for it."
        )
        yield Hint("not-defined", message, re.escape(name), path=hits.paths[0])


def _languages_left_out(name: str, unknown: list[str]) -> Iterator[Hint]:
    if unknown:
        yield Hint("no-parser", also_without_rules(name, unknown), re.escape(name), path=unknown[0])
