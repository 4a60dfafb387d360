"""Sharing a budget of bytes among the definitions that a grep's matches are in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ...results import Excerpt, Match, Symbol
from ..context import SearchContext
from ..relevance.matches import MatchRelevance, is_mention
from .helpers import helpers_in_file, names_used, take_helpers
from .parts import take_blocks, take_lines
from .source import SourceFile, SourceFiles

_MOST_GROUPS = 12
_MOST_EXPANDED = 5
_MANY_CALLERS = 3
_LEAST_SCORE = 0.2  # as a share of the best
_NAMESAKE_WEIGHT = 0.3  # of each further definition of one name, such as another platform's
# The most of the budget that each may take, in the order in which they are served.
_FIRST_SHARE, _BLOCKS_SHARE, _LATER_SHARE, _HELPERS_SHARE = 0.6, 0.25, 0.35, 0.2
_LEAST_SHARE = 0.1  # any less would show only a signature
_GROUPS_WITH_HELPERS = 2
_LEAST_HELPER_BYTES = 16


@dataclass(eq=False)
class _Group:
    """The matches in one definition, or some neighbours that are in none."""

    score: float
    symbol: Symbol | None
    matches: list[Match]  # the most relevant first
    is_named: bool  # by the pattern
    lines: set[int] = field(default_factory=set)  # those to show
    is_expanded: bool = False  # they are more than the matches' own statements

    @property
    def anchors(self) -> list[int]:
        return [match.line_number for match in self.matches if not is_mention(match.line)]


def excerpts_of(
    context: SearchContext,
    relevance: MatchRelevance,
    matches: Sequence[Match],
    room: int,
    are_listed: bool,
) -> list[Excerpt]:
    """The most relevant first. `matches` has every match of its files, in order.

    If they `are_listed`, the answer has them anyway, and so they take none of the room.
    """
    groups = _ranked(_groups(relevance, matches))
    named = [group for group in groups if group.is_named]
    # One name with many callers: the question is who calls it, and how.
    has_callers = (
        len(relevance.branches) == 1 and named and len(groups) - len(named) >= _MANY_CALLERS
    )
    best = (named if has_callers else groups)[:_MOST_EXPANDED]
    best = [group for group in best if group.score >= _LEAST_SCORE * best[0].score]
    sources = _MatchedFiles(context, matches, are_listed)
    left = room

    def expand(group: _Group, allowed: float) -> int:
        anchors = [match.line_number for match in group.matches]
        anchors += [group.symbol.start_line] if group.symbol and group.is_named else []
        source = sources[group.matches[0].path]
        lines, cost = (
            take_lines(source, group.symbol, anchors, int(allowed)) if source else (set(), 0)
        )
        group.lines |= lines
        group.is_expanded |= bool(lines)
        return cost

    if not best:
        return []
    left -= expand(best[0], room * _FIRST_SHARE)
    allowed = left if has_callers else int(room * _BLOCKS_SHARE)
    for group in groups if has_callers and are_listed else groups[:_MOST_GROUPS]:
        goes_on = any(match.line.rstrip()[-1:] in "(,[{:=&|\\" for match in group.matches)
        if goes_on and allowed > 0 and (source := sources[group.matches[0].path]):
            inner = [match.line_number for match in group.matches if _is_statement(match)]
            lines, cost = take_blocks(source, inner, allowed)
            group.lines |= lines
            allowed, left = allowed - cost, left - cost
    for group in best[1:]:
        if (spare := left - room * _HELPERS_SHARE / 2) > room * _LEAST_SHARE:
            left -= expand(group, min(spare, room * _LATER_SHARE))
    if best[0].is_named:
        left -= expand(best[0], left)

    excerpts = [
        excerpt
        for group in groups
        if group.lines
        for excerpt in sources[group.matches[0].path].excerpts(
            group.lines, group.symbol if group.is_expanded else None
        )
    ]
    helpers = (
        []
        if has_callers or left < _LEAST_HELPER_BYTES
        else _helpers(context, best[:_GROUPS_WITH_HELPERS], sources)
    )
    return [*excerpts, *take_helpers(helpers, min(left, int(room * _HELPERS_SHARE)))]


class _MatchedFiles(SourceFiles):
    """A file that no longer has its matches is empty."""

    def __init__(self, context: SearchContext, matches: Sequence[Match], are_listed: bool) -> None:
        super().__init__(context.absolute)
        self._matches = {path: list(own) for path, own in groupby(matches, lambda m: m.path)}
        self._are_listed = are_listed

    def __missing__(self, path: str) -> SourceFile:
        source = super().__missing__(path)
        for match in self._matches[path]:
            if source.line(match.line_number) != match.line:
                source.forget_lines()
            elif self._are_listed:
                source.shown.add(match.line_number)
                source.shown.update(near.line_number for near in match.before + match.after)
        return source


def _is_statement(match: Match) -> bool:
    """Not the head of a definition, whose first lines alone would pass for all of it."""
    is_head = match.is_definition or (match.symbol and match.line_number == match.symbol.start_line)
    return not (is_head or is_mention(match.line))


def _groups(relevance: MatchRelevance, matches: Sequence[Match]) -> Iterator[_Group]:
    by_place: dict[tuple[object, ...], list[Match]] = {}
    for match in matches:
        symbol = match.symbol
        place = (symbol.start_line, symbol.end_line) if symbol else (match.line_number // 16,)
        by_place.setdefault((match.path, *place), []).append(match)
    for own in by_place.values():
        symbol = own[0].symbol
        if symbol or not all(is_mention(match.line) for match in own):
            score = relevance.of_definition(symbol, own)
            own = sorted(own, key=relevance.of_line, reverse=True) if own[1:] else own
            yield _Group(score, symbol, own, bool(symbol and relevance.naming(symbol)))


def _ranked(groups: Iterator[_Group]) -> list[_Group]:
    ranked = sorted(groups, key=lambda group: -group.score)
    namesakes: Counter[str] = Counter()
    for group in ranked:
        if group.symbol:
            group.score *= _NAMESAKE_WEIGHT ** namesakes[group.symbol.qualified_name]
            namesakes[group.symbol.qualified_name] += 1
    return sorted(ranked, key=lambda group: -group.score)


def _helpers(
    context: SearchContext, groups: list[_Group], sources: SourceFiles
) -> list[tuple[SourceFile, Symbol]]:
    """Those that the matches use come before those of the lines around them."""
    helpers = []
    for group in groups:
        if group.symbol and group.is_expanded:
            source = sources[group.matches[0].path]
            names = names_used(source, [*group.anchors, *sorted(group.lines)])
            helpers += [
                (source, symbol) for symbol in helpers_in_file(source, names, context.budget)
            ]
    return helpers
