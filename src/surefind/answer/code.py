"""The answer of `search_code`: its hits, with as much of their source as the budget holds."""

import math
import sys

from ..access.secrets import is_credentials_file
from ..hints.code import code_hints
from ..options import CodeOptions
from ..output.code import render_code
from ..output.escaping import byte_size
from ..output.layout import LATER_NOTES_BYTES
from ..results import CodeResult
from ..search.code import find_code
from ..search.context import SearchContext
from . import weights
from .helpers import helper_offers
from .parts import surroundings
from .plan import Offer, Place, Plan, heading_bytes

_HITS_FIRST = 10.0  # a priority above that of any part


def answer_code(context: SearchContext, options: CodeOptions) -> CodeResult:
    """Call it within `context.run`."""
    result, passages, counts = find_code(context, options)
    result.hints = code_hints(context, options, counts, result)
    hits, table = result.hits, weights.WEIGHTS
    top = max((each.file_score for each in passages), default=0.0)
    places = {}
    for each in passages:
        worth = each.own_score * math.exp((each.file_score - top) / table.file_score_scale)
        anchors = [*each.best_lines[:1], each.hit.start_line, *each.best_lines[1:]]
        title = heading_bytes(each.document, each.hit.symbol)
        places[Place(each.document, each.hit.symbol, anchors, worth, title_bytes=title)] = each
    of_hit = {id(passage.hit): place for place, passage in places.items()}

    # Each hit that fits has its best line, whatever the setting allows beyond that.
    plan = Plan(context, sys.maxsize)
    if context.max_text_bytes:
        result.hits = []
        plan.room = context.max_text_bytes - byte_size(render_code(result)) - LATER_NOTES_BYTES
    firsts = [of_hit[id(hit)] for hit in hits]
    for place in firsts:
        plan.choose([(_HITS_FIRST, place, range(place.anchors[0], place.anchors[0] + 1))])
    share = table.weak_room if result.is_weak else table.passage_room
    plan.room = min(plan.room, int(share * context.defaults.max_excerpt_bytes))

    ranked = firsts[:1] if result.is_weak else sorted(places, key=lambda place: -place.worth)
    best = ranked[0].worth if ranked else 0.0
    offers: list[Offer] = []
    for place in ranked[: table.most_widened]:
        place.worth = place.worth / best if best else 1.0
        if place.worth >= table.least_passage:
            lines = places[place].lines
            offers += surroundings(place, table, lines)
            offers += helper_offers(context, place.document, lines, place.worth * table.helper)
    plan.choose(offers)

    result.hits = []
    for hit, place in zip(hits, firsts, strict=True):
        excerpts = plan.excerpts(place)
        hit.text = "\n".join(excerpt.text for excerpt in excerpts)
        hit.line_numbers = [n for it in excerpts for n in range(it.start_line, it.end_line + 1)]
        has_no_source = is_credentials_file(hit.path) or not place.document.line_count
        if place.lines or has_no_source or hit is hits[0]:
            result.hits.append(hit)
    others = dict.fromkeys(place for _, place, _ in offers if place not in firsts)
    result.excerpts = [excerpt for place in others for excerpt in plan.excerpts(place)]
    result.total = len(result.hits)
    plan.report()
    return result
