"""The answer of `search_code`: its hits, with as much of their source as the budget holds."""

import math
import sys

from ..access.secrets import is_credentials_file
from ..hints.checks import code_hints
from ..options import CodeOptions
from ..output.code import render_code
from ..output.escaping import byte_size
from ..output.layout import LATER_NOTES_BYTES
from ..results import CodeResult
from ..search.code import find_code
from ..search.context import SearchContext
from . import weights
from .helpers import take_near_helpers
from .plan import Place, Plan, heading_bytes


def answer_code(context: SearchContext, options: CodeOptions) -> CodeResult:
    """Call it within `context.run`."""
    result, passages, counts = find_code(context, options)
    result.hints = code_hints(context, options, counts, result)
    top = max((each.file_score for each in passages), default=0.0)
    places, bounds = {}, {}
    for hit, document, lines, best_lines, file_score, own_score, _ in passages:
        worth = own_score * math.exp((file_score - top) / weights.FILE_SCORE_SCALE)
        anchors, title = best_lines or [hit.start_line], heading_bytes(document, hit.symbol)
        places[id(hit)] = place = Place(document, hit.symbol, anchors, worth, title_bytes=title)
        bounds[place] = lines
    hits, firsts = result.hits, [places[id(hit)] for hit in result.hits]

    # Each hit that fits has its best line, whatever the setting allows beyond that.
    plan, result.hits = Plan(context, sys.maxsize), []
    if context.max_text_bytes:
        plan.room = context.max_text_bytes - byte_size(render_code(result)) - LATER_NOTES_BYTES
    for place in firsts:
        plan.take(place, place.anchors[0], place.anchors[0])
    for place in firsts[:1]:  # the first hit gets as much as any passage
        place.worth = max(it.worth for it in bounds)
    best = firsts[:1] if result.is_weak else sorted(bounds, key=lambda it: -it.worth)
    with plan.within(context.defaults.max_excerpt_bytes):
        _widen(context, plan, {place: bounds[place] for place in best[: weights.MOST_WIDENED]})

    for hit, place in zip(hits, firsts, strict=True):
        excerpts = plan.excerpts(place)
        hit.text = "\n".join(excerpt.text for excerpt in excerpts)
        hit.line_numbers = [n for it in excerpts for n in range(it.start_line, it.end_line + 1)]
        has_no_source = is_credentials_file(hit.path) or not place.document.line_count
        if place.lines or has_no_source or hit is hits[0]:
            result.hits.append(hit)
    result.excerpts = [it for at in plan.served if at not in firsts for it in plan.excerpts(at)]
    result.total = len(result.hits)
    plan.report()
    return result


def _widen(context: SearchContext, plan: Plan, bounds: dict[Place, range]) -> None:
    """Each passage whole if its share of the room holds it, and else the lines at its best one."""
    room, total = plan.room, sum(place.worth**2 for place in bounds)
    for rank, (place, lines) in enumerate(bounds.items()):
        share, anchor = place.worth**2 / total if total else 1, place.anchors[0]
        if share < weights.LEAST_SHARE:
            return
        with plan.within(weights.ROOM_PER_SHARE * share * room):
            if not plan.take(place, lines[0], lines[-1]):
                first = max(anchor - 1, lines[0])
                any(
                    plan.take(place, first, min(anchor + n, lines[-1])) for n in weights.LINES_BELOW
                )
            if rank < weights.MOST_WITH_HELPERS:
                take_near_helpers(context, plan, place, are_all=not rank)
