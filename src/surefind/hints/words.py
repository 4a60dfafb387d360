"""What a search by words finds where a grep or a look-up of those words found nothing."""

import re

from msgspec.structs import replace

from ..access.secrets import is_credentials_file
from ..errors import UsageError
from ..options import CodeOptions, GrepOptions
from ..output.escaping import code, quoted
from ..results import Hint
from ..search.code import find_code
from ..search.context import SearchContext
from ..search.relevance.terms import is_cjk, words
from .probe import shown

_HITS = 3
_BUDGET = 5  # times `hint_budget_ms`: it is a whole search, and can spare the caller one
_SEPARATOR = re.compile(r" +|\.[*+]|\\s[*+]?")
_PLAIN_WORD = re.compile(r"\w[\w'-]*")


def grep_word_hints(context: SearchContext, options: GrepOptions) -> list[Hint]:
    """For a pattern of several words, with spaces or `.*` between them."""
    parts = _SEPARATOR.split(options.pattern[0].removeprefix("(?i)").strip())
    are_several = len(parts) > 1 or (is_cjk(parts[0]) and len(words(parts[0])) > 2)
    is_plain = len(options.pattern) == 1 and all(map(_PLAIN_WORD.fullmatch, parts))
    if not (are_several and is_plain) or options.types:
        return []
    files = {name: getattr(options, name) for name in ("path", "include", "exclude", "skip_tests")}
    return word_hints(context, CodeOptions(query=" ".join(parts), **files))


def word_hints(context: SearchContext, options: CodeOptions, in_names: bool = False) -> list[Hint]:
    """None if the hits are weak, or if time ran out before the best were known."""
    aside = context.aside()
    aside.budget = context.budget.at_most(_BUDGET * context.defaults.hint_budget_ms / 1000)
    try:
        result, hits, _, _ = find_code(aside, replace(options, limit=_HITS))
    except UsageError:  # it has only single letters
        return []
    wanted = set(words(options.query)) if in_names else set()
    hits = [hit for hit in hits if wanted <= set(words(hit.entry.name if hit.entry else ""))]
    hits = [hit for hit in hits if not is_credentials_file(hit.document.path)]
    if not hits or result.is_weak or "time-budget" in result.coverage.reasons:
        return []
    places = (
        code(f"{shown(context, hit.document.path)}:{hit.start_line}-{hit.lines[-1]}")
        + (f" ({hit.entry.kind} {quoted(hit.entry.qualified_name)})" if hit.entry else "")
        for hit in hits
    )
    message = f"Taken as separate words, it best fits {', '.join(places)}."
    return [Hint("words", message, count=len(hits), path=shown(context, hits[0].document.path))]
