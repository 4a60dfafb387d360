"""How much a grep's lines, the definitions around them, and its files matter to its pattern."""

import math
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from ...results import Match, Symbol
from ...symbols.outline import CALLABLE_KINDS, LineKind
from ..file_kinds import FileKind, kind_of
from .branches import Branch
from .terms import idf, saturation, words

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


class WeighedLine(msgspec.Struct, gc=False):
    match: Match
    branches: list[Branch]  # those that it may match
    kind: int  # its `LineKind`
    worth: float = 0.0  # set by `MatchRelevance.weigh`


def lines_of(
    branches: Sequence[Branch], matches: Iterable[Match], line_kinds: bytes
) -> list[WeighedLine]:
    """One file's matches, each with its branches."""
    lines = []
    for match in matches:
        has, own = match.line.lower().__contains__, []
        for branch in branches:
            if all(map(has, branch.literals)):
                own.append(branch)
        is_known = match.line_number <= len(line_kinds)
        kind = line_kinds[match.line_number - 1] if is_known else LineKind.CODE
        lines.append(WeighedLine(match, own, kind))
    return lines


def kind_weight(path: str) -> float:
    return _KIND_WEIGHTS[kind_of(path)]


class MatchRelevance:
    """A branch weighs more the fewer lines it matches."""

    def __init__(self, branches: Sequence[Branch], line_counts: Mapping[Branch, float]) -> None:
        total = sum(line_counts.values())
        # The second term keeps a lone branch from weighing next to nothing.
        self.weights = {each: idf(line_counts.get(each, 0), total) + 0.5 for each in branches}
        self.names = {each.name.lower(): each for each in branches if each.name}

    @classmethod
    def among(
        cls, branches: Sequence[Branch], files: Iterable[Sequence[WeighedLine]]
    ) -> "MatchRelevance":
        """Lines in tests and generated files do little to make a branch common."""
        counts: dict[Branch, float] = dict.fromkeys(branches, 0.0)
        for lines in files:
            weight = kind_weight(lines[0].match.path)
            own = [branch for line in lines for branch in line.branches]
            for branch in branches:
                counts[branch] += weight * math.sqrt(own.count(branch))
        return cls(branches, counts)

    def weigh(self, lines: Iterable[WeighedLine]) -> None:
        for line in lines:
            weight = sum(map(self.weights.__getitem__, line.branches))
            line.worth = weight * (_MENTION_WEIGHT if line.kind else 1)

    def of_definition(self, symbol: Symbol | None, lines: Iterable[WeighedLine]) -> float:
        """Highest for one that the pattern names, then for many and rare branches."""
        counts: dict[Branch, float] = {}
        for line in lines:
            for branch in line.branches:
                counts[branch] = counts.get(branch, 0) + (_MENTION_WEIGHT if line.kind else 1)
        name, size = (
            (symbol.name.lower(), symbol.end_line - symbol.start_line) if symbol else ("", 0)
        )
        # A very long function holds many branches without being about any of them.
        length = max(1.0, math.sqrt(size / _USUAL_LINES))
        named, score = self.names.get(name), 0.0
        for branch, count in counts.items():
            is_alike = (
                not named and branch.literals and all(map(name.__contains__, branch.literals))
            )
            score += self.weights[branch] * (saturation(count, length) + bool(is_alike))
        if named:
            return score + 3 * self.weights[named] + max(self.weights.values())
        return score if symbol and symbol.kind in CALLABLE_KINDS else score * DATA_WEIGHT

    def of_file(self, path: str, counts: Mapping[Branch, int], defines: bool) -> float:
        """Highest for a file that is dense in rare branches, named like one, or defines one."""
        folder, _, name = path.lower().rpartition("/")
        score = 0.0
        for branch, count in counts.items():
            terms = words(" ".join(branch.literals))
            likeness = sum((term in name) + (term in folder) for term in terms) / (len(terms) or 1)
            score += self.weights[branch] * (math.log2(1 + count) + 3 * likeness)
        return (score + defines * 4 * max(self.weights.values())) * kind_weight(path)
