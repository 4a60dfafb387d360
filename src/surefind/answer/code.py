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
from .parts import share_out
from .plan import Place, Plan, heading_bytes


def answer_code(context: SearchContext, options: CodeOptions) -> CodeResult:
    """Call it within `context.run`."""
    result, passages, counts = find_code(context, options)
    result.hints = code_hints(context, options, counts, result)
    top = max((each.file_score for each in passages), default=0.0)
    places = {}
    for hit, document, lines, best_lines, file_score, own_score, _ in passages:
        worth = own_score * math.exp((file_score - top) / weights.FILE_SCORE_SCALE)
        anchors = [*best_lines[:1], hit.start_line, *best_lines[1:]]
        title = heading_bytes(document, hit.symbol)
        places[id(hit)] = Place(document, hit.symbol, anchors, worth, lines, title_bytes=title)
    hits, firsts = result.hits, [places[id(hit)] for hit in result.hits]

    # Each hit that fits has its best line, whatever the setting allows beyond that.
    plan, result.hits = Plan(context, sys.maxsize), []
    if context.max_text_bytes:
        plan.room = context.max_text_bytes - byte_size(render_code(result)) - LATER_NOTES_BYTES
    plan.choose((1.0, it, range(it.anchors[0], it.anchors[0] + 1)) for it in firsts)
    widened = firsts[:1] if result.is_weak else list(places.values())
    served = share_out(context, plan, widened, weights.BY_WORDS)

    for hit, place in zip(hits, firsts, strict=True):
        excerpts = plan.excerpts(place)
        hit.text = "\n".join(excerpt.text for excerpt in excerpts)
        hit.line_numbers = [n for it in excerpts for n in range(it.start_line, it.end_line + 1)]
        has_no_source = is_credentials_file(hit.path) or not place.document.line_count
        if place.lines or has_no_source or hit is hits[0]:
            result.hits.append(hit)
    others = [place for place in served if place not in firsts]
    result.excerpts = [excerpt for place in others for excerpt in plan.excerpts(place)]
    result.total = len(result.hits)
    plan.report()
    return result
