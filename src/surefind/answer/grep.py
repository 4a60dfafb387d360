"""The first page of a grep: where its names are defined, an overview, and the source it adds."""

import sys
from itertools import repeat
from operator import attrgetter

from ..engine.base import Hits
from ..output.escaping import byte_size
from ..output.layout import LATER_NOTES_BYTES
from ..output.model import render_grep
from ..results import Count, Definition, Excerpt, GrepResult
from ..search.context import SearchContext
from ..search.definition.located import Located
from ..search.definition.lookup import defined_at
from ..search.grep import GrepResults
from ..search.grep_page import PageLines, mark_lines, result_of
from ..search.order import FileOrder
from ..search.overview import best_files, best_lines, only_lines, top_folders
from ..search.parse_ahead import parse_ahead
from ..search.relevance.matches import (
    Branch,
    MatchRelevance,
    WeighedLine,
    branches_of,
    kind_weight,
    lines_of,
)
from ..symbols.document import MAX_PARSED_BYTES
from ..symbols.outline import CALLABLE_KINDS, LineKind
from . import weights
from .helpers import take_near_helpers
from .plan import Place, Plan

_WORTH = attrgetter("worth")
_MOST_BESIDE_A_LINE = 300  # bytes of its number, heading and path
_COMMENT = bytes([LineKind.COMMENT])


class GrepAnswers(GrepResults):
    def _first_page(self, hits: Hits, order: FileOrder, limit: int | None) -> GrepResult:
        context, options = self.context, self.options
        wants_more = options.symbols or options.excerpts or options.short_page
        branches = branches_of(options) if wants_more and options.mode != "unmatched" else []
        names = list(dict.fromkeys([b.name for b in branches if b.name and options.symbols]))
        found = defined_at(context, names, hits) if names else {}
        best = [each for name in found.values() for each in name.best]
        is_broad = options.mode == "lines" and sum(hits.counts) > (limit or sys.maxsize)
        page: PageLines = []
        if limit and is_broad and options.short_page and branches:
            result = self._short_page(hits, order, branches, best, limit)
        else:
            result, page = self._next_lines(hits, order, limit, None)
        if is_broad and options.overview:
            result.folders = top_folders(hits.paths, hits.counts)
        for name, own in found.items():
            # A file that has changed since is left out, so that the answer is of one version.
            if same := [each for each in own.best if each.stamp == each.document.stamp]:
                result.definitions += [Definition(it.path, it.entry.symbol()) for it in same]
                result.definition_counts[name] = Count(own.total, own.is_complete)
        if branches and page and result.matches and self._adds_source():
            files = self._weighed(branches, page)
            relevance = MatchRelevance.among(branches, files)
            room = self._room_beside(result)
            result.excerpts = self._excerpts(page, files, relevance, room, are_listed=True)
        if options.symbols:
            parse_ahead(context)
        return result

    def _short_page(
        self, hits: Hits, order: FileOrder, branches: list[Branch], best: list[Located], limit: int
    ) -> GrepResult:
        context, options, defining = self.context, self.options, {each.path for each in best}
        page, relevance = best_files(context, self._for_engine(), hits, order, branches, defining)
        mark_lines(context, options, page)
        files, excerpts = self._weighed(branches, page), []
        for lines in files:
            relevance.weigh(lines)
        if self._adds_source():
            room = (context.max_text_bytes or sys.maxsize) // 4  # the rest is for the matches
            excerpts = self._excerpts(page, files, relevance, room, are_listed=False)
        # A match that an excerpt shows must be on the page, or it would pass for context.
        matching = {(m.path, m.line_number) for _, lines in page for m in lines.matches}
        required: set[tuple[str, int]] = set()
        for count, each in enumerate(excerpts):
            inside = matching.intersection(
                zip(repeat(each.path), range(each.start_line, each.end_line + 1))
            )
            if len(required | inside) > limit:
                del excerpts[count:]
                break
            required |= inside
        kept = best_lines(files, required, options, limit)
        page = [(file, only_lines(lines, kept, True)) for file, lines in page]
        result = result_of(context, options, hits, order, [it for it in page if it[1].matches])
        given = tuple([(match.path, match.line_number) for match in result.matches])
        result.next_cursor = self._cursor(order.ranking, given=given)
        result.excerpts, result.is_short_page = excerpts, True
        return result

    def _adds_source(self) -> bool:
        """Source is read as UTF-8, and would show the matches past `max_count` as context."""
        options = self.options
        is_exact = options.has_context or options.encoding or options.max_count is not None
        return options.excerpts and self.context.defaults.max_excerpt_bytes > 0 and not is_exact

    def _room_beside(self, result: GrepResult) -> int:
        """Its text is rendered to be measured only if that can be near the limit."""
        most = (self.context.max_text_bytes or sys.maxsize) - LATER_NOTES_BYTES
        lines = [match.line for match in result.matches]
        room = most - byte_size("".join(lines)) - _MOST_BESIDE_A_LINE * len(lines)
        is_ample = room > 2 * self.context.defaults.max_excerpt_bytes
        return room if is_ample else most - byte_size(render_grep(result))

    def _weighed(self, branches: list[Branch], page: PageLines) -> list[list[WeighedLine]]:
        pinned = self.context.documents.pinned
        return [
            lines_of(branches, it.matches, pinned(it.matches, it.stamp).outline.line_kinds)
            for _, it in page
        ]

    def _excerpts(
        self,
        page: PageLines,
        files: list[list[WeighedLine]],
        relevance: MatchRelevance,
        room: int,
        are_listed: bool,
    ) -> list[Excerpt]:
        """If the matches `are_listed`, the answer has them anyway."""
        context = self.context
        # In a file that goes on past the page, a later match would pass for context.
        whole = [lines for lines, (_, read) in zip(files, page, strict=True) if not read.more]
        plan, places = Plan(context, room), self._places(relevance, whole)
        for place in places if are_listed else ():
            plan.has_listed(place.document, place.anchors)
        share_out(context, plan, places)
        excerpts = [excerpt for place in plan.served for excerpt in plan.excerpts(place)]
        plan.report()
        return excerpts

    def _places(self, relevance: MatchRelevance, files: list[list[WeighedLine]]) -> list[Place]:
        """The definitions that the matches are in."""
        places = []
        for lines in files:
            document = self.context.documents[lines[0].match.path]
            if document.size > MAX_PARSED_BYTES:
                continue
            relevance.weigh(lines)
            groups: dict[tuple[int, int], list[WeighedLine]] = {}
            for line in lines:
                symbol, near = line.match.symbol, line.match.line_number // weights.NEIGHBOURS
                key = (symbol.start_line, symbol.end_line) if symbol else (near, 0)
                groups.setdefault(key, []).append(line)
            weight = kind_weight(document.path)
            for own in groups.values():
                symbol = own[0].match.symbol
                anchors = [line.match.line_number for line in sorted(own, key=_WORTH, reverse=True)]
                worth = weight * relevance.of_definition(symbol, own)
                places.append(Place(document, symbol, anchors, worth))
        return places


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
            share = 0.0
            for other, line, part in matches:
                if other.document is place.document and abs(line - anchor) <= weights.BELOW:
                    share += part
            if are_few and not rank:
                share = max(share, weights.FIRST_SHARE)
            if share >= weights.WINDOW_SHARE:
                plan.take_window(place, anchor, _read_at(place, anchor), share**2 * budget)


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
