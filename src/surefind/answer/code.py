"""The answer of `search_code`: its hits, with as much of their source as the budget holds."""

import math
import sys

from ..access.secrets import is_credentials_file
from ..hints.checks import code_hints
from ..options import CodeOptions
from ..output.code import render_code
from ..output.escaping import byte_size
from ..output.layout import LATER_NOTES_BYTES
from ..results import CodeHit, CodeResult, Excerpt
from ..search.code import find_code
from ..search.context import SearchContext
from ..search.relevance.passages import Passage
from . import weights
from .helpers import take_near_helpers
from .plan import Place, Plan, heading_bytes


def answer_code(context: SearchContext, options: CodeOptions) -> CodeResult:
    """Call it within `context.run`."""
    result, hits, passages, counts = find_code(context, options)
    result.hints = code_hints(context, options, counts, result)
    places = {passage: _place(passage) for passage in passages}
    firsts = [places[hit] for hit in hits]

    # Each hit that fits has its best line, whatever the setting allows beyond that.
    plan = Plan(context, sys.maxsize)
    if context.max_text_bytes:
        plan.room = context.max_text_bytes - byte_size(render_code(result)) - LATER_NOTES_BYTES
    for place in firsts:
        plan.take(place, place.anchors[0], place.anchors[0])
    for place in firsts[:1]:  # the first hit gets as much as any passage
        place.worth = max(it.worth for it in places.values())
    best = hits[:1] if result.is_weak else sorted(passages, key=lambda it: -places[it].worth)
    with plan.within(context.defaults.max_excerpt_bytes):
        _widen(context, plan, {places[it]: it.lines for it in best[: weights.MOST_WIDENED]})

    for hit, place in zip(hits, firsts, strict=True):
        excerpts, document = plan.excerpts(place), hit.document
        has_no_source = is_credentials_file(document.path) or not document.line_count
        if place.lines or has_no_source or hit is hits[0]:
            result.hits.append(_hit(hit, excerpts))
    result.excerpts = [it for at in plan.served if at not in firsts for it in plan.excerpts(at)]
    result.total = len(result.hits)
    plan.report()
    return result


def _place(passage: Passage) -> Place:
    document = passage.document
    symbol = passage.entry.symbol() if passage.entry else None
    worth = passage.own_score * math.exp(passage.file_score / weights.FILE_SCORE_SCALE)
    anchors = passage.best_lines or [passage.start_line]
    return Place(document, symbol, anchors, worth, title_bytes=heading_bytes(document, symbol))


def _hit(passage: Passage, excerpts: list[Excerpt]) -> CodeHit:
    return CodeHit(
        path=passage.document.path,
        start_line=passage.start_line,
        end_line=passage.lines[-1],
        symbol=passage.entry.symbol() if passage.entry else None,
        text="\n".join(excerpt.text for excerpt in excerpts),
        line_numbers=[n for it in excerpts for n in range(it.start_line, it.end_line + 1)],
        score=passage.score,
    )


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
