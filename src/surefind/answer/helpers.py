"""The constants and small functions that some lines use."""

import re

from ..search.context import SearchContext
from ..symbols.document import Document
from ..symbols.documents import WHOLE, Allowance
from ..symbols.entries import Entry, Role
from .plan import Offer, Place, heading_bytes

_LONGEST_LINES = 25
_COMMENT_LINES = 4  # a longer comment is left out
_PARSED_BYTES = 100_000  # a larger file gives helpers only if its outline is stored
_NAME = re.compile(r"(?:\b(?:self|this|cls|\w\w?)\.|(?<![\w$.]))([^\W\d][\w$]*)")
_FUNCTIONS = ("function", "method")
_VALUES = ("constant", "variable", "macro", "enumerator")
_LATER_HELPER = 0.9  # of each, against the one before


def helper_offers(
    context: SearchContext, document: Document, lines: range, priority: float
) -> list[Offer]:
    """Each helper of these lines as a place of its own. None ranks above `priority`."""
    offers: list[Offer] = []
    for home, entry in helpers_of(context, document, lines):
        symbol = entry.symbol()
        place = Place(home, symbol, title_bytes=heading_bytes(home, symbol))
        is_brief = symbol.start_line - symbol.first_line <= _COMMENT_LINES
        first = symbol.first_line if is_brief else symbol.start_line
        offers.append((priority, place, range(first, symbol.end_line + 1)))
        priority *= _LATER_HELPER
    return offers


def helpers_of(
    context: SearchContext, document: Document, lines: range
) -> list[tuple[Document, Entry]]:
    """Constants first, and then each function with its own constants."""
    allowance = Allowance(_PARSED_BYTES, _PARSED_BYTES)
    if context.documents.parse([(document, WHOLE)], context.budget, allowance):
        return []
    by_name: dict[str, list[Entry]] = {}
    function_end = 0  # what a function defines is local to it
    for entry in document.outline.entries:
        if entry.start_line >= function_end:
            function_end = entry.end_line if entry.kind in _FUNCTIONS else 0
            if entry.role in (Role.DEFINITION, Role.VALUE, Role.MEMBER):
                by_name.setdefault(entry.name, []).append(entry)

    def used_in(first: int, last: int, kinds: tuple[str, ...]) -> list[Entry]:
        names = dict.fromkeys(_NAME.findall("\n".join(document.lines(first, last))))
        only = [by_name[name][0] for name in names if len(by_name.get(name, ())) == 1]
        small = [it for it in only if it.end_line - it.start_line < _LONGEST_LINES]
        return [it for it in small if it.kind in kinds and it.name_line not in lines]

    found = used_in(lines.start, lines[-1], _VALUES)
    for function in used_in(lines.start, lines[-1], _FUNCTIONS):
        found += [function, *used_in(function.start_line, function.end_line, _VALUES)]
    return [(document, entry) for entry in found]
