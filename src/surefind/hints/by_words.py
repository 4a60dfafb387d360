"""When a grep or a look-up of some words finds nothing, what a search by those words finds."""

import re

from ..errors import UsageError
from ..options import CodeOptions, GrepOptions
from ..output.escaping import code
from ..results import CodeHit, Hint
from ..search.code import search_code
from ..search.context import SearchContext
from ..search.relevance.terms import is_cjk, words
from ..system.paths import relative_to

_HITS = 3
# In units of `hint_budget_ms`. It is a whole search, and can spare the caller one.
_BUDGET = 5
_SEPARATOR = re.compile(r" +|\.[*+]|\\s[*+]?")
_PLAIN_WORD = re.compile(r"\w[\w'-]*")
_INCONCLUSIVE = ("spelling", "unfinished", "not-defined", "longer-name")


def is_explained(hints: list[Hint]) -> bool:
    """Whether one of these hints has found the very text, which makes a guess needless."""
    return any(hint.kind not in _INCONCLUSIVE for hint in hints)


def grep_word_hints(context: SearchContext, options: GrepOptions) -> list[Hint]:
    """For a pattern of several words, with spaces or `.*` between them."""
    parts = _SEPARATOR.split(options.pattern[0].removeprefix("(?i)").strip())
    are_several = len(parts) > 1 or (is_cjk(parts[0]) and len(words(parts[0])) > 2)
    is_plain = len(options.pattern) == 1 and all(map(_PLAIN_WORD.fullmatch, parts))
    if not (are_several and is_plain) or options.types:
        return []
    asked = CodeOptions(
        query=" ".join(parts),
        path=options.path,
        include=options.include,
        exclude=options.exclude,
        skip_tests=options.skip_tests,
        limit=_HITS,
    )
    return _hints(context, _best(context, asked))


def name_word_hints(
    context: SearchContext, name: str, path: tuple[str, ...], is_used: bool
) -> list[Hint]:
    """For a name with no definition. If it `is_used`, only longer names are worth offering."""
    hits = _best(context, CodeOptions(query=name, path=path, limit=_HITS))
    if is_used:
        wanted = set(words(name))
        hits = [hit for hit in hits if hit.symbol and wanted <= set(words(hit.symbol.name))]
    return _hints(context, hits)


def _best(context: SearchContext, options: CodeOptions) -> list[CodeHit]:
    """Empty if they are weak, or if time ran out before the best were known."""
    aside = context.aside()
    aside.budget = context.budget.at_most(_BUDGET * context.defaults.hint_budget_ms / 1000)
    try:
        result = search_code(aside, options)
    except UsageError:  # it has only single letters
        return []
    return [] if result.is_weak or "time-budget" in result.coverage.reasons else result.hits


def _hints(context: SearchContext, hits: list[CodeHit]) -> list[Hint]:
    if not hits:
        return []
    absolutes = (context.absolute(hit.path) for hit in hits)
    paths = [relative_to(context.cwd, absolute) or absolute for absolute in absolutes]
    places = (
        code(f"{path}:{hit.start_line}-{hit.end_line}")
        + (f" ({hit.symbol.kind} {hit.symbol.qualified_name})" if hit.symbol else "")
        for path, hit in zip(paths, hits, strict=True)
    )
    message = f"Taken as separate words, it best fits {', '.join(places)}."
    return [Hint("words", message, count=len(hits), path=paths[0])]
