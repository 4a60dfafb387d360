"""Which source a grep adds to its places, and in what order."""

from operator import attrgetter

from ..search.context import SearchContext
from ..symbols.entries import CALLABLE_KINDS
from ..symbols.outline import LineKind
from . import weights
from .helpers import take_near_helpers
from .plan import Place, Plan

_COMMENT = bytes([LineKind.COMMENT])


def share_out(context: SearchContext, plan: Plan, places: list[Place]) -> None:
    """A few places get much, since one of them is likely to be read next. Many get little."""
    budget = context.defaults.max_excerpt_bytes
    places = sorted(places, key=attrgetter("worth"), reverse=True)
    total = sum([place.worth**weights.CONTRAST for place in places])
    shares = {it: it.worth**weights.CONTRAST / total if total else 1 / len(places) for it in places}
    likely = [place for place in places if shares[place] >= weights.LIKELY_SHARE]
    served = likely
    if len(places) <= weights.FEW_PLACES:
        served, likely = places, likely or places[:1]
    with plan.within(budget / (1 + (len(places) / weights.HALVING_PLACES) ** 2)):
        for place in served:
            for anchor in place.anchors:
                _take_lead_in(plan, place, anchor)
        for place in served:
            if symbol := place.symbol:
                most = weights.WHOLE * shares[place] * budget
                plan.take(place, symbol.first_line, symbol.end_line, most)
        for place in likely:
            if place is likely[0]:
                take_near_helpers(context, plan, place, are_all=False)
            if place is likely[0] or plan.room >= weights.LEAST_WINDOW * budget:
                take_window(plan, place)


def take_window(plan: Plan, place: Place) -> None:
    """The lines that a read at its best anchor would ask for, or as many of them as fit."""
    symbol, anchor, size = place.symbol, place.anchors[0], weights.WINDOW_LINES
    if symbol:
        times = weights.FUNCTION_TIMES if symbol.kind in CALLABLE_KINDS else 1
        size = min(
            size, int(times * (symbol.end_line - symbol.first_line + 1)) + weights.MORE_LINES
        )
        plan.take(place, symbol.start_line, symbol.start_line)
    while size:
        is_head = symbol and anchor <= symbol.start_line
        first = symbol.first_line if symbol and is_head else anchor - int(size * weights.ABOVE)
        last = first + size
        if symbol and not is_head:
            last = min(last, max(symbol.end_line, anchor + int(size * weights.BELOW)))
        if (first <= weights.TOP_LINES and plan.take(place, 1, last)) or plan.take(
            place, first, last
        ):
            return
        size = int(size * weights.SHRINKING)


def _take_lead_in(plan: Plan, place: Place, anchor: int) -> None:
    """What a line leads into: the rest of its statement, and a short branch around or after it."""
    symbol, most = place.symbol, weights.LEAD_IN_LINES
    if symbol and anchor <= symbol.start_line and symbol.end_line - anchor >= most:
        return  # the head of a definition alone would pass for all of it
    outline, first = place.document.outline, anchor
    line, kinds = anchor, outline.line_kinds
    while kinds[line - 1 : line] == _COMMENT and line - anchor < most:
        line += 1  # a comment leads into the code under it
    last = line
    for start, head_end, end in outline.blocks(line - most, line + most):
        is_opened = start <= line <= head_end
        if is_opened and head_end - start < most:
            first, last = min(first, start), max(last, head_end)
        if start < line <= end < start + most:
            first, last = min(first, start), max(last, end)
        if (is_opened or start == last + 1) and end - line < most:
            last = max(last, end)
    if last == line > anchor:
        last += weights.UNDER_A_COMMENT - 1
    if (last := min(last, symbol.end_line) if symbol else last) > first:
        plan.take(place, first, last)
