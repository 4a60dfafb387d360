"""Sharing a budget of bytes among the definitions that a grep's matches are in."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...results import Excerpt, Match, Symbol
from ..context import SearchContext
from ..relevance.matches import MatchRelevance, is_mention
from .helpers import helpers_in_file, names_used, take_helpers
from .parts import take_lines
from .source import SourceFile

_MOST_GROUPS = 12
_MANY_CALLERS = 4
_LEAST_SCORE = 0.2  # as a share of the best
_FIRST_SHARE, _LATER_SHARE, _HELPERS_SHARE = 0.6, 0.35, 0.15  # of the budget
_HELPERS_SECONDS = 0.03


class _Group(NamedTuple):
    """The matches in one definition, or some neighbours that are in none."""

    score: float
    symbol: Symbol | None
    matches: list[Match]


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
    groups = sorted(_groups(relevance, matches), key=lambda group: -group.score)
    named = [group for group in groups if group.symbol and relevance.naming(group.symbol)]
    # One name with many callers: the question is who calls it, and how.
    is_about_callers = (
        len(relevance.branches) == 1 and named and len(groups) - len(named) >= _MANY_CALLERS
    )
    chosen = named if is_about_callers else groups
    chosen = [
        group for group in chosen[:_MOST_GROUPS] if group.score >= _LEAST_SCORE * chosen[0].score
    ]

    sources = _Sources(context, matches, are_listed)
    left = room
    taken: list[set[int]] = [set() for _ in chosen]

    def extend(rank: int, allowed: int) -> None:
        nonlocal left
        group = chosen[rank]
        if source := sources[group.matches[0].path]:
            best_first = sorted(group.matches, key=lambda match: -relevance.of_line(match))
            anchors = [match.line_number for match in best_first]
            if group.symbol and group in named:
                anchors.append(group.symbol.start_line)
            lines, cost = take_lines(source, group.symbol, anchors, min(allowed, left))
            taken[rank] |= lines
            left -= cost

    for rank in range(len(chosen)):
        if left > room * _HELPERS_SHARE:
            extend(rank, int(room * (_LATER_SHARE if rank else _FIRST_SHARE)))
    calls: list[Excerpt] = []
    for match in (m for g in groups if g not in chosen for m in g.matches):
        source = sources[match.path] if left > 0 and match.line.rstrip()[-1:] in "(,[{" else None
        if source and is_about_callers and not is_mention(match.line):
            lines = source.statement(match.line_number)
            if 0 < (cost := source.cost(lines)) <= left:
                left -= cost
                source.shown.update(lines)
                calls += source.excerpts(lines, None)
    if chosen:
        extend(0, left)

    excerpts: list[Excerpt] = []
    helpers = []
    budget = context.budget.at_most(_HELPERS_SECONDS)
    for rank, (group, numbers) in enumerate(zip(chosen, taken, strict=True)):
        source = sources[group.matches[0].path]
        excerpts += source.excerpts(numbers, group.symbol)
        if rank < 2 and numbers and group.symbol and not is_about_callers:
            names = names_used(source, [*(m.line_number for m in group.matches), *sorted(numbers)])
            helpers += [(source, symbol) for symbol in helpers_in_file(source, names, budget)]
    return [*excerpts, *calls, *take_helpers(helpers, min(left, int(room * 0.25)))]


class _Sources(dict[str, SourceFile]):
    """Each file is read when first needed. One that no longer has its matches is empty."""

    def __init__(self, context: SearchContext, matches: Sequence[Match], are_listed: bool) -> None:
        self._are_listed = are_listed
        self._context = context
        self._matches = {path: list(own) for path, own in groupby(matches, lambda m: m.path)}

    def __missing__(self, path: str) -> SourceFile:
        source = self[path] = SourceFile(path, self._context.absolute(path))
        for match in self._matches[path]:
            if source.line(match.line_number) != match.line:
                source.forget_lines()
                break
            if self._are_listed:
                source.shown.add(match.line_number)
                source.shown.update(near.line_number for near in match.before + match.after)
        return source


def _groups(relevance: MatchRelevance, matches: Sequence[Match]) -> Iterator[_Group]:
    by_place: dict[tuple[object, ...], list[Match]] = {}
    for match in matches:
        symbol = match.symbol
        place = (symbol.start_line, symbol.end_line) if symbol else (match.line_number // 16,)
        by_place.setdefault((match.path, *place), []).append(match)
    for own in by_place.values():
        symbol = own[0].symbol
        if symbol or not all(is_mention(match.line) for match in own):
            yield _Group(relevance.of_definition(symbol, own), symbol, own)
