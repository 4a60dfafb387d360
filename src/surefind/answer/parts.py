"""The parts of a place that the planner is offered, and what each is worth."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from ..symbols.outline import Block, LineKind
from .plan import Offer, Place
from .weights import Weights

_FIRST = attrgetter("first")
_COMMENT = bytes([LineKind.COMMENT])
_ANY_LINE = 1 << 31
_STEP_LINES = 4  # source that was asked for grows by this much, so that several names share alike
_UNDER_A_COMMENT = 4  # lines, if they are no block


def lead_ins(place: Place, weights: Weights) -> list[Offer]:
    """What each match leads into: the rest of its statement, and the branch that follows."""
    document, most = place.document, weights.lead_in_lines
    blocks, kinds = document.blocks, document.outline.line_kinds
    head = range(place.symbol.first_line, place.symbol.start_line + 1) if place.symbol else ()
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
            if (is_opened or block.first == last + 1) and block.last - line < most:
                last = max(last, block.last)
        if last == line > anchor:
            last += _UNDER_A_COMMENT - 1
        if place.symbol:
            last = min(last, place.symbol.end_line)
        # The head of a definition alone would pass for all of it.
        is_partial = place.symbol and anchor in head and last < place.symbol.end_line
        if last > first and not is_partial:
            offers.append((max(place.worth, weights.lead_in), place, range(first, last + 1)))
    return offers


def surroundings(place: Place, weights: Weights, bounds: range | None = None) -> list[Offer]:
    """Its whole definition, and ever larger blocks and windows around its anchors.

    They stay within `bounds`, if there are any.
    """
    symbol, parts = place.symbol, []
    inside = bounds or (range(symbol.first_line, symbol.end_line + 1) if symbol else None)
    if inside:
        parts.append((weights.whole, inside))
    low, high = (inside.start, inside.stop) if inside else (1, _ANY_LINE)
    blocks = place.document.blocks
    blocks = blocks[bisect_left(blocks, low, key=_FIRST) : bisect_left(blocks, high, key=_FIRST)]
    weight = 1.0
    for anchor in place.anchors[: weights.most_anchors]:
        for block in blocks:
            if block.first <= anchor <= block.last:
                parts.append(
                    (weight * weights.block, range(block.first, min(block.last + 1, high)))
                )
                parts.append((weight, _head(block, weights)))
        for before, after in weights.windows:
            first, stop = anchor - before, anchor + after + 1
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


def _head(block: Block, weights: Weights) -> range:
    is_short = block.head_last - block.first < weights.lead_in_lines
    return range(block.first, (block.head_last if is_short else block.first) + 1)
