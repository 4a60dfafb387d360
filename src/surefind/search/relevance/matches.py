"""How much a grep's lines, the definitions around them, and its files matter to its pattern.

That goes by the pattern's branches: `load|(save|drop)_all` has three. They only guide ranking.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from ...options import GrepOptions
from ...results import Match, Symbol
from ...symbols.outline import CALLABLE_KINDS
from ..file_kinds import FileKind, kind_of
from ..selection import as_regexes
from .terms import idf, saturation, words

_MOST_BRANCHES = 24
_LONGEST_PATTERN = 2000
_TOKEN = re.compile(
    r"""\(\?[a-zA-Z-]+\) | \((?:\?[a-zA-Z-]*: | \?P?<\w+>)?
    | \\[pPxu]\{[^}]*\} | \\. | \[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\] | \{\d*,?\d*\} | .""",
    re.VERBOSE | re.DOTALL,
)
_ANCHORS = frozenset((r"\b", r"\<", r"\>", "^", "$", ")"))
_ANYTHING = "\0"
# A name alone, after the words that declare it, or before the sign that calls or assigns it.
_NAME = re.compile(
    r"""\s*(?:(?:export|default|async|static|pub|def|class|func|function|fn|const|let|var|type
               |struct|interface|enum|trait|\#?define)\s[\s\0]*)*
    (?:\([^()]*\)\s*|\.)? ([^\W\d][\w$]*) (?:(?<=\w\w)\s*[(=:<{])?\s*""",
    re.VERBOSE,
)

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


class Branch(NamedTuple):
    regex: str
    literals: tuple[str, ...]  # in lower case; a line that matches has them all
    name: str | None  # the identifier that it asks for, if it is no more than that


def branches_of(options: GrepOptions) -> list[Branch]:
    if options.invert:
        return []
    every = (branch for regex in as_regexes(options) for branch in _branches(regex))
    return list(dict.fromkeys(every))[:_MOST_BRANCHES]


@lru_cache(maxsize=64)
def _branches(regex: str) -> tuple[Branch, ...]:
    if len(regex) > _LONGEST_PATTERN:
        return (Branch(regex, (), None),)
    tokens = _TOKEN.findall(regex)
    flags = [tokens.pop(0)] if tokens and _is_flags(tokens[0]) else []
    return tuple(_branch(flags + each) for each in _expand(iter(tokens)))


def _expand(tokens: Iterator[str]) -> list[list[str]]:
    """The choices up to the bracket that closes this group. ripgrep limits how deep they nest."""
    done: list[list[str]] = []
    current: list[list[str]] = [[]]
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            done, current = done + current, [[]]
        elif token[0] == "(" and not _is_flags(token):
            choices = _expand(tokens)
            if len(current) * len(choices) > _MOST_BRANCHES:
                choices = [["|".join(map("".join, choices))]]
            current = [[*start, token, *choice, ")"] for start in current for choice in choices]
        else:
            for start in current:
                start.append(token)
    return done + current


def _branch(tokens: list[str]) -> Branch:
    parts: list[str] = []  # each is text, or stands for anything
    opened: list[int] = []
    last = 0  # where the piece that a repetition would apply to starts
    for token in tokens:
        if token in ("?", "*", "+") or (token[0] == "{" and len(token) > 1):
            is_space = "".join(parts[last:]) == "\t"
            kept = parts[last:] if token == "+" else []
            parts[last:] = ["\t"] if is_space else [*kept, _ANYTHING]
            last = len(parts)
        elif token == ")":
            last = opened.pop()
        elif token[0] == "(":
            opened += [] if _is_flags(token) else [len(parts)]
        elif token not in _ANCHORS:
            last = len(parts)
            parts.append(_text_of(token))
    text = "".join(parts)
    named = _NAME.fullmatch(text)
    literals = tuple(filter(None, text.lower().replace("\t", _ANYTHING).split(_ANYTHING)))
    return Branch("".join(tokens), literals, named[1] if named else None)


@lru_cache(maxsize=512)
def _text_of(token: str) -> str:
    """A tab stands for any white space."""
    if token == r"\s":
        return "\t"
    if len(token) == 2 and token[0] == "\\" and not token[1].isalnum():
        return token[1]
    return token if len(token) == 1 and token != "." else _ANYTHING


def _is_flags(token: str) -> bool:
    return token.startswith("(?") and token.endswith(")")


class WeighedLine(msgspec.Struct, gc=False):
    match: Match
    branches: list[Branch]  # those that it may match
    weight: float  # 1, or less if it only mentions them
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
        is_mention = match.line_number <= len(line_kinds) and line_kinds[match.line_number - 1]
        lines.append(WeighedLine(match, own, _MENTION_WEIGHT if is_mention else 1))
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
            line.worth = line.weight * sum(map(self.weights.__getitem__, line.branches))

    def of_definition(self, symbol: Symbol | None, lines: Iterable[WeighedLine]) -> float:
        """Highest for one that the pattern names, then for many and rare branches."""
        counts: dict[Branch, float] = defaultdict(float)
        for line in lines:
            for branch in line.branches:
                counts[branch] += line.weight
        name = symbol.name.lower() if symbol else ""
        size = symbol.end_line - symbol.start_line if symbol else 0
        # A very long function holds many branches without being about any of them.
        length = max(1.0, math.sqrt(size / _USUAL_LINES))
        named, score = self.names.get(name), 0.0
        for branch, count in counts.items():
            is_in_name = bool(branch.literals) and all(map(name.__contains__, branch.literals))
            score += self.weights[branch] * (saturation(count, length) + (is_in_name and not named))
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
