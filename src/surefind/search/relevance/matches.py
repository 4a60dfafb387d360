"""How much a grep's lines, the definitions around them, and its files matter to its pattern."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from ...results import Match, Symbol
from ...symbols import CALLABLE_KINDS
from ..file_kinds import FileKind, kind_of
from .bm25 import idf, saturation
from .branches import Branch
from .terms import words

_KIND_WEIGHTS = {
    FileKind.SOURCE: 1.0,
    FileKind.TEST: 0.25,
    FileKind.DOCS: 0.2,
    FileKind.GENERATED: 0.1,
    FileKind.VENDORED: 0.15,
}
DATA_WEIGHT = 0.6  # of a type or a constant, whose matching line often says all
_USUAL_LINES = 60
_MENTION_WEIGHT = 0.3  # of a comment or an import, which only mentions a name
_MENTION = re.compile(
    r"""\s*(?://|/?\*(?:\s|\*|$)|\#(?:\s|$|include\b)|--\s|<!--
          |(?:import|using|use)\s|from\s\S+\simport\s|export\s(?:type\s)?[{*]|\}\sfrom\s)""",
    re.VERBOSE,
)


def is_mention(line: str) -> bool:
    """Whether a line starts as a comment or an import does."""
    return _MENTION.match(line) is not None


def kind_weight(path: str) -> float:
    return _KIND_WEIGHTS[kind_of(path)]


class MatchRelevance:
    """A branch weighs more the fewer lines it matches."""

    def __init__(self, branches: Sequence[Branch], line_counts: Mapping[Branch, float]) -> None:
        total = sum(line_counts.values())
        self.branches = branches
        # The second term keeps a lone branch from weighing next to nothing.
        self.weights = {each: idf(line_counts.get(each, 0), total) + 0.5 for each in branches}
        self._names = {each.name.lower(): each for each in branches if each.name}

    @classmethod
    def among(cls, branches: Sequence[Branch], matches: Iterable[Match]) -> "MatchRelevance":
        """Lines in tests and generated files do little to make a branch common."""
        counts: dict[Branch, float] = dict.fromkeys(branches, 0.0)
        for path, own in groupby(matches, attrgetter("path")):
            lines, weight = [match.line.lower() for match in own], kind_weight(path)
            for branch in branches:
                counts[branch] += weight * math.sqrt(sum(map(branch.may_match, lines)))
        return cls(branches, counts)

    def of_line(self, match: Match) -> float:
        line = match.line.lower()
        weight = sum(weight for branch, weight in self.weights.items() if branch.may_match(line))
        return weight * (_MENTION_WEIGHT if is_mention(match.line) else 1)

    def of_definition(self, symbol: Symbol | None, matches: Sequence[Match]) -> float:
        """Highest for one that the pattern names, then for many and rare branches."""
        counts: dict[Branch, float] = {}
        for match in matches:
            line, share = match.line.lower(), _MENTION_WEIGHT if is_mention(match.line) else 1
            for branch in self.branches:
                if branch.may_match(line):
                    counts[branch] = counts.get(branch, 0) + share
        # A very long function holds many branches without being about any of them.
        lines = symbol.end_line - symbol.start_line if symbol else 0
        length = max(1.0, math.sqrt(lines / _USUAL_LINES))
        score = sum(self.weights[b] * saturation(count, length) for b, count in counts.items())
        if symbol and (named := self.naming(symbol)):
            score += 3 * self.weights[named] + max(self.weights.values())
        elif symbol:
            name = symbol.name.lower()
            score += sum(self.weights[b] for b in counts if b.literals and b.may_match(name))
        is_logic = symbol is not None and (
            symbol.kind in CALLABLE_KINDS or bool(self.naming(symbol))
        )
        return score * kind_weight(matches[0].path) * (1 if is_logic else DATA_WEIGHT)

    def naming(self, symbol: Symbol) -> Branch | None:
        """The branch that is the symbol's name."""
        return self._names.get(symbol.name.lower())

    def of_file(self, path: str, counts: Mapping[Branch, int], defines: bool) -> float:
        """Highest for a file that is dense in rare branches, named like one, or defines one."""
        folder, _, name = path.lower().rpartition("/")
        score = 0.0
        for branch, count in counts.items():
            terms = words(" ".join(branch.literals))
            likeness = sum((term in name) + (term in folder) for term in terms) / (len(terms) or 1)
            score += self.weights[branch] * (math.log2(1 + count) + 3 * likeness)
        return (score + defines * 4 * max(self.weights.values())) * kind_weight(path)
