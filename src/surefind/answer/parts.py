"""The parts of a place that the planner is offered, and what each is worth."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from ..search.context import SearchContext
from ..symbols.outline import LineKind
from .helpers import helper_offers
from .plan import Offer, Place, Plan
from .weights import Weights

_FIRST, _WORTH = attrgetter("first"), attrgetter("worth")
_COMMENT = bytes([LineKind.COMMENT])
_ANY_LINE = 1 << 31
_STEP_LINES = 4  # source that was asked for grows by this much, so that several names share alike
_UNDER_A_COMMENT = 4  # lines, if they are no block
_HELPER_REACH = 30  # lines on each side of a place's anchors, whose helpers are offered


def share_out(
    context: SearchContext, plan: Plan, places: list[Place], weights: Weights
) -> list[Place]:
    """Give the places their lines, and return those that got any, helpers included.

    A few places get much, since one of them is likely to be read next. Many get little.
    """
    if not places:
        return []
    places = sorted(places, key=_WORTH, reverse=True)
    top = places[0].worth
    for place in places:
        place.worth = (place.worth / top) ** weights.contrast if top else 1.0
    widened, offers = places[: weights.most_widened], []
    least = weights.least_part * (sum(map(_WORTH, widened)) - weights.spared)
    for rank, place in enumerate(widened):
        if place.worth * weights.whole >= least:
            offers += surroundings(place, weights)
        priority, symbol = place.worth * weights.helper, place.symbol
        if symbol and rank < weights.most_with_helpers and priority >= least:
            first = max(symbol.start_line, min(place.anchors) - _HELPER_REACH)
            last = min(symbol.end_line, max(place.anchors) + _HELPER_REACH)
            if first <= last:
                near, anchors = range(first, last + 1), place.anchors[: weights.most_anchors]
                offers += helper_offers(context, place.document, near, priority, anchors)
    offers = [offer for offer in offers if offer[0] >= least]
    for place in places[: weights.most_places]:
        if not place.bounds:
            offers += lead_ins(place, weights)

    budget = context.defaults.max_excerpt_bytes / (1 + (len(places) / weights.halving_places) ** 2)
    room = plan.room
    served = plan.choose([offer for offer in offers if offer[0] >= 1], int(budget))
    lesser = [offer for offer in offers if offer[0] < 1]
    served += plan.choose(lesser, int(budget * weights.widening) - (room - plan.room))
    return list(dict.fromkeys(served))


def lead_ins(place: Place, weights: Weights) -> list[Offer]:
    """What each match leads into: the rest of its statement, and a short branch that it is in or
    that follows.
    """
    document, most = place.document, weights.lead_in_lines
    blocks, kinds = document.blocks, document.outline.line_kinds
    head = range(place.symbol.first_line, place.symbol.start_line + 1) if place.symbol else ()
    priority = 1 + place.worth / 10  # it may take all the room, ahead of any window or helper
    offers: list[Offer] = []
    for anchor in place.anchors:
        first = last = anchor
        while kinds[last - 1 : last] == _COMMENT and last - anchor < most:
            last += 1  # a comment leads into the code under it
        line = last
        near = blocks[
            bisect_left(blocks, line - most, key=_FIRST) : bisect_right(
                blocks, line + most, key=_FIRST
            )
        ]
        for block in near:
            is_opened = block.first <= line <= block.head_last
            if is_opened and block.head_last - block.first < most:
                first, last = min(first, block.first), max(last, block.head_last)
            if block.first < line <= block.last < block.first + most:
                first, last = min(first, block.first), max(last, block.last)
            if (is_opened or block.first == last + 1) and block.last - line < most:
                last = max(last, block.last)
        if last == line > anchor:
            last += _UNDER_A_COMMENT - 1
        if place.symbol:
            last = min(last, place.symbol.end_line)
        # The head of a definition alone would pass for all of it.
        is_partial = place.symbol and anchor in head and last < place.symbol.end_line
        if last > first and not is_partial:
            offers.append((priority, place, range(first, last + 1)))
    return offers


def surroundings(place: Place, weights: Weights) -> list[Offer]:
    """Its whole definition, and ever larger blocks and windows around its anchors."""
    symbol, bounds, blocks = place.symbol, place.bounds, place.document.blocks
    whole = bounds or (range(symbol.first_line, symbol.end_line + 1) if symbol else None)
    parts = [(weights.whole, whole)] if whole else []
    low, high = (whole.start, whole.stop) if whole else (1, _ANY_LINE)
    blocks = blocks[bisect_left(blocks, low, key=_FIRST) : bisect_left(blocks, high, key=_FIRST)]
    weight = 1.0
    for anchor in place.anchors[: weights.most_anchors]:
        for block in blocks:
            if block.first <= anchor <= block.last:
                is_short = block.head_last - block.first < weights.lead_in_lines
                head = range(block.first, (block.head_last if is_short else block.first) + 1)
                lines = range(block.first, min(block.last + 1, high))
                parts += [(weight * weights.block, lines), (weight * weights.block, head)]
        is_head = symbol is not None and anchor <= symbol.start_line
        for after in weights.windows:
            first = low if is_head else anchor - int(after * weights.lines_before)
            stop = anchor + after + 1
            parts.append((weight, range(max(first, low), min(stop, high))))
            if not bounds and (first < low or stop > high):
                parts.append((weight * weights.outside, range(first, stop)))
        weight *= weights.later_anchor
    return [
        (place.worth * weight / (1 + len(lines) / weights.halving_lines), place, lines)
        for weight, lines in parts
    ]


def from_the_top(place: Place, lines: range, priority: float) -> list[Offer]:
    """Ever more of these lines. All the offers rank above `priority`, and under the next whole."""
    stops = [*range(lines.start + 1, lines.stop, _STEP_LINES), lines.stop]
    return [
        (priority + 1 / step, place, range(lines.start, stop)) for step, stop in enumerate(stops, 2)
    ]
