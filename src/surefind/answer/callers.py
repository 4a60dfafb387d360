"""The lines that use a definition's name, without imports and comments."""

import re
from collections import Counter

from ..engine.base import LineRange
from ..engine.request import Selection
from ..options import GrepOptions
from ..results import Count, DefinitionResult
from ..search.context import SearchContext
from ..search.definition.located import Located
from ..search.file_kinds import holds_code, is_test, kind_of
from ..search.grep_page import place_lines
from ..search.scope import resolve_scopes
from .plan import Plan, heading_bytes

_RENAMED = re.compile(r"([\w$]+)\s+as\s+([\w$]+)")
_MOST_FILES = 200
_LINES_PER_FILE = 100
_MOST_CALLERS = 20
_MOST_IN_TESTS = 3


def add_callers(
    context: SearchContext, result: DefinitionResult, best: list[Located], plan: Plan
) -> None:
    selection = Selection(cwd=context.cwd, scopes=resolve_scopes(context.root, context.cwd, ()))
    for name in dict.fromkeys(each.entry.name for each in best):
        word = GrepOptions(pattern=(name,), fixed_string=True, whole_word=True)
        hits = context.engine.grep(word, selection, 0, context.budget)
        files = [file for file, path in enumerate(hits.paths) if holds_code(path)]
        files.sort(key=lambda file: kind_of(hits.paths[file]))
        ranges = [LineRange(file, 0, _LINES_PER_FILE) for file in files[:_MOST_FILES]]
        read = [lines for lines in hits.read_lines(ranges) if lines.matches]
        place_lines(context.aside(), read)
        uses = []
        for match in (match for lines in read for match in lines.matches):
            outline = context.documents[match.path].outline
            is_mention = any(outline.line_kinds[match.line_number - 1 : match.line_number])
            named = (e.name_line for e in outline.entries if e.name == name)
            if not is_mention and match.line_number not in named:
                uses.append(match)
        source = [match for match in uses if not is_test(match.path)]
        is_whole = not (files[_MOST_FILES:] or hits.timed_out or any(it.more for it in read))
        if plan.room > 2 * len(name) + 100:
            plan.room -= len(name) + 50
            result.caller_counts[name] = Count(len(uses), is_whole, len(uses) - len(source))
        for match in (source or uses[:_MOST_IN_TESTS])[: _MOST_CALLERS // len(best) + 1]:
            document = context.documents[match.path]
            cost = min(len(match.line), 300) + heading_bytes(document, match.symbol)
            if cost < plan.room and not plan.shows(document, match.line_number):
                plan.room -= cost
                result.callers.append(match)


def original_name(context: SearchContext, alias: str) -> str | None:
    """The name that is most often imported as `alias`."""
    if not alias.isidentifier():
        return None
    options = GrepOptions(pattern=(rf"\w as {alias}\b",), max_count=3)
    selection = Selection(cwd=context.cwd, scopes=context.scopes)
    hits = context.engine.grep(options, selection, 0, context.budget.at_most(0.5))
    read = hits.read_lines([LineRange(f, 0, n) for f, n in enumerate(hits.counts[:20])])
    pairs = (pair for lines in read for m in lines.matches for pair in _RENAMED.findall(m.line))
    originals = Counter(old for old, new in pairs if new == alias and old != "default")
    return max(originals, key=originals.__getitem__, default=None)
