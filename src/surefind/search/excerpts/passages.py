"""Sharing a budget of bytes among the passages that a search by words has found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...cancel import Budget
from ...results import Excerpt, Symbol
from ..relevance.passages import FilePassages, Passage
from .helpers import helpers_in_file, names_used, take_helpers
from .parts import take_lines

_FILE_SCORE_SCALE = 5.0  # a file that scores this much lower is worth about a third as much
_LEAST_WORTH = 0.45  # as a share of the best
_MOST_SHOWN = 7
_SHORT_LINES = 12  # a passage this short costs so little that it goes ahead of better ones
_FIRST_SHARE, _LATER_SHARE, _LEAST_SHARE, _HELPERS_SHARE = 0.75, 0.35, 0.15, 0.25  # of the budget
_ANCHORS = 6


@dataclass(eq=False)
class RankedPassage:
    score: float  # its place among the hits
    file_score: float
    file: FilePassages
    passage: Passage
    lines: set[int] = field(default_factory=set)  # those to show

    @property
    def symbol(self) -> Symbol | None:
        return self.passage.entry.symbol() if self.passage.entry else None


def choose_lines(passages: Sequence[RankedPassage], room: int, budget: Budget) -> list[Excerpt]:
    """Gives the best passages their `lines`, and returns the helpers that those use."""
    top = max((each.file_score for each in passages), default=0.0)
    worth = {
        each: each.passage.score * math.exp((each.file_score - top) / _FILE_SCORE_SCALE)
        for each in passages
        if len(each.file.source)
    }
    best = sorted(worth, key=lambda each: -worth[each])[:_MOST_SHOWN]
    best = [each for each in best if worth[each] >= _LEAST_WORTH * worth[best[0]]]
    left, helpers = room, []
    for each in [*best[:1], *sorted(best[1:], key=lambda it: len(it.passage.lines) > _SHORT_LINES)]:
        source, lines, symbol = each.file.source, each.passage.lines, each.symbol
        allowed = int(min(left, room * (_FIRST_SHARE if each is best[0] else _LATER_SHARE)))
        if each is not best[0] and budget.is_spent():
            break
        if not source.shown.isdisjoint(lines):
            continue  # it is another's helper
        if (cost := source.cost(lines)) <= allowed:
            each.lines = set(lines)
            source.shown.update(lines)
        elif symbol and allowed >= room * _LEAST_SHARE:
            anchors = [*each.file.best_lines(each.passage, _ANCHORS), symbol.start_line]
            each.lines, cost = take_lines(source, symbol, anchors, allowed)
        if each.lines:
            used = helpers_in_file(source, names_used(source, sorted(each.lines)), budget)
            allowed = int(min(left - cost, room * _HELPERS_SHARE))
            own = list(take_helpers(((source, helper) for helper in used), allowed))
            helpers += own
            left -= cost + sum(len(helper.text) for helper in own)
    return helpers
