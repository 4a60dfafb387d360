"""Which source a grep adds to its places, and in what order."""

from operator import attrgetter

from ..search.context import SearchContext
from ..symbols.outline import CALLABLE_KINDS, LineKind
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
    are_few = len(places) <= weights.FEW_PLACES
    served = [place for place in places if are_few or shares[place] >= weights.LIKELY_SHARE]
    with plan.within(budget):
        for place in served:
            for anchor in place.anchors:
                _take_lead_in(plan, place, anchor)
        for place in served:
            if symbol := place.symbol:
                most = weights.WHOLE * shares[place] * budget
                if not plan.take(place, symbol.first_line, symbol.end_line, most):
                    plan.take(place, symbol.start_line, symbol.end_line, most)  # with no comment
        if places and shares[places[0]] >= weights.HELPED_SHARE:
            take_near_helpers(context, plan, places[0], are_all=False)
        matches = [(it, line, shares[it] / len(it.anchors)) for it in places for line in it.anchors]
        for rank, (place, anchor, _) in enumerate(matches[: weights.MOST_WINDOWS]):
            own = [(line, part) for it, line, part in matches if it.document is place.document]
            share = sum([part for line, part in own if abs(line - anchor) <= weights.BELOW])
            if are_few and not rank:
                share = max(share, weights.FIRST_SHARE)
            if share >= weights.WINDOW_SHARE:
                take_window(plan, place, anchor, _read_at(place, anchor), share**2 * budget)


def take_window(plan: Plan, place: Place, line: int, reach: tuple[int, int], most: float) -> None:
    """So many lines above and below this one, or as many as fit in `most` bytes."""
    if place.symbol:
        plan.take(place, place.symbol.start_line, place.symbol.start_line)
    above, below = reach
    while above + below >= weights.LEAST_LINES:
        is_at_top = line - above <= weights.TOP_LINES and plan.take(place, 1, line + below, most)
        if is_at_top or plan.take(place, line - above, line + below, most):
            return
        above, below = int(above * weights.SHRINKING), int(below * weights.SHRINKING)


def _read_at(place: Place, anchor: int) -> tuple[int, int]:
    """How far an agent would read above and below a match."""
    if not (symbol := place.symbol) or anchor > symbol.start_line:
        return weights.ABOVE, weights.BELOW
    times = weights.FUNCTION_TIMES if symbol.kind in CALLABLE_KINDS else 1
    below = min(times * (symbol.end_line - symbol.start_line + 1), weights.MOST_BELOW)
    return anchor - symbol.first_line, max(below, weights.BELOW)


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
