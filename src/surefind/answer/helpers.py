"""The constants and small functions that some lines use. A name that is not resolved gives none."""

import re
from functools import partial

from ..results import Symbol
from ..search.context import SearchContext
from ..search.definition.located import Located
from ..symbols.document import Document
from ..symbols.documents import Allowance
from ..symbols.outline import CALLABLE_KINDS, Entry, Role
from . import weights
from .plan import Place, Plan, heading_bytes
from .uses.project import Project, located
from .uses.things import sole

_FUNCTIONS = ("function", "method")
_KINDS = (*_FUNCTIONS, "constant", "variable", "macro", "enumerator")
_CONSTRUCTORS = ("__init__", "constructor")
_ROLES = (Role.DEFINITION, Role.VALUE, Role.MEMBER)
_ONLY_WORDS = re.sub(rb"[^\w$\x80-\xff]", b" ", bytes(range(256)))


def take_helper(plan: Plan, helper: Located) -> Place:
    symbol = helper.entry.symbol()
    place = Place(helper.document, symbol, title_bytes=heading_bytes(helper.document, symbol))
    is_brief = symbol.start_line - symbol.first_line <= weights.HELPER_COMMENT_LINES
    plan.take(place, symbol.first_line if is_brief else symbol.start_line, symbol.end_line)
    return place


def take_near_helpers(context: SearchContext, plan: Plan, place: Place, are_all: bool) -> None:
    """Those of its own file. Unless `are_all`, a function is taken only if an anchor calls it.

    The outline's names come first, so that most searches need no resolver, and none a whole parse.
    """
    document, symbol, anchor = place.document, place.symbol, place.anchors[0]
    if not (symbol and document.is_read and document.parsed.is_whole):
        return
    first = max(anchor - weights.HELPER_REACH, symbol.start_line)
    lines = range(first, min(anchor + weights.HELPER_REACH, symbol.end_line) + 1)
    words, entries = _words(document, lines), document.outline.entries
    anchors = "\n".join(map(document.line, place.anchors[: weights.HELPER_ANCHORS]))
    names = {
        it.name
        for it in entries
        if it.name in words and _is_helper(it) and not plan.shows(document, it.end_line)
        if are_all or it.kind not in _FUNCTIONS or it.name in anchors
    }
    if names := names - {symbol.name}:
        document.facts, shorter = None, partial(_without_other_functions, document, symbol, names)
        context.documents.read_facts([document], context.budget, Allowance(), shorter=shorter)
        for helper in helpers_in(Project(context, Allowance(0)), document, lines, names):
            if helper.document is document:
                take_helper(plan, helper)


def _without_other_functions(document: Document, symbol: Symbol, names: set[str]) -> bytes:
    """Its text with those blank, for a quick parse. Constructors give fields their types."""
    text, starts, kept = bytearray(document.text), document.starts, {*names, *_CONSTRUCTORS}
    for it in document.outline.entries:
        is_apart = it.end_line < symbol.start_line or it.start_line > symbol.end_line
        if is_apart and it.kind in CALLABLE_KINDS and it.name not in kept:
            start, end = starts[it.start_line], starts[it.end_line + 1] - 1
            text[start:end] = b" " * (end - start)
    return bytes(text)


def helpers_in(
    project: Project, document: Document, lines: range, names: set[str] | None = None
) -> list[Located]:
    """With the constants of those in its own file. Constants come first, and then short ones."""
    found = _resolved(project, document, lines, names or _words(document, lines))
    values = {it.name for it in document.outline.entries if it.kind not in _FUNCTIONS}
    for entry in [it.entry for it in found if it.document is document]:
        if entry.kind in _FUNCTIONS:
            body = range(entry.start_line, entry.end_line + 1)
            inner = _resolved(project, document, body, values & _words(document, body))
            found += [it for it in inner if it.document is document]
    return sorted(
        found, key=lambda it: (it.entry.kind in _FUNCTIONS, it.entry.end_line - it.entry.start_line)
    )


def _resolved(project: Project, document: Document, lines: range, names: set[str]) -> list[Located]:
    starts = document.starts[lines.start : lines.stop + 1]
    references = [
        (reference.offset, file, reference.term)
        for file in project.files([document.path])
        for name in names
        for reference in file[name].references
        if starts[0] <= reference.offset < starts[-1]
    ]
    references.sort(key=lambda it: it[0])
    things = dict.fromkeys(sole(project.resolve(file, term)) for _, file, term in references)
    found = (located(project, it) for it in things if it)
    return [it for it in found if it and _is_helper(it.entry)]


def _words(document: Document, lines: range) -> set[str]:
    text = "\n".join(document.lines(lines.start, lines.stop - 1)).encode()
    return set(text.translate(_ONLY_WORDS).decode().split())


def _is_helper(entry: Entry) -> bool:
    is_small = entry.end_line - entry.start_line < weights.HELPER_LINES
    return is_small and entry.role in _ROLES and entry.kind in _KINDS
