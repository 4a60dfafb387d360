"""Choosing a file's best definitions or passages for a query."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import compress, zip_longest

from ...engine.base import TermLines
from ...symbols.document import Document
from ...symbols.outline import CALLABLE_KINDS, Entry
from .files import HEADING, FileScorer, line_worths, term_score
from .matches import DATA_WEIGHT
from .terms import words

_USUAL_LINES = 30  # of a definition
_REACH = 12  # of a passage, on each side of its best line
_ANCHORS = 8
_BEST_LINES = 6  # of a passage
# A passage's words add up to 1, and its name up to 2.
_LINE_WEIGHT = 0.4
_FRAME_WEIGHT = 1.0
_CONTAINER_SHARE = 0.5  # of the score of a class's text, which is mostly its members'
_LOOSE_SHARE = 0.6  # of the score of a passage between definitions, such as a list of imports
_HEADING = re.compile(HEADING, re.ASCII)
_NAME = re.compile(r"\w+")


@dataclass(eq=False, slots=True)
class Passage:
    document: Document
    lines: range  # with the comment above a definition
    entry: Entry | None
    own_score: float  # within its file
    # The rest is set once it is chosen.
    best_lines: Sequence[int] = ()
    file_score: float = 0.0
    score: float = 0.0  # as a hit

    @property
    def start_line(self) -> int:
        return self.entry.start_line if self.entry else self.lines.start


class FilePassages:
    def __init__(self, scorer: FileScorer, document: Document, lines: TermLines) -> None:
        self.document = document
        self._query, self._lines = scorer.query, lines
        self._shares = _local_shares(scorer.shares, lines)
        named = self._query.lines_named_in(document.path)
        self._frames = [line for line in named if 0 < line <= document.line_count]
        # Of each line that has a term or is a frame.
        self._worth = line_worths([(2.0, self._frames), *zip(self._shares, lines, strict=True)])
        self._numbers = sorted(self._worth)
        self.anchors = self._anchors()  # a large file is parsed only around these lines

    def best(self, most: int) -> list[Passage]:
        """At least one, best first. None overlaps another."""
        entries = [entry for entry in self.document.outline.entries if entry.is_outlined]
        # Outer definitions come first, so the innermost around each frame is the one that stays.
        in_frames = {line: it for it in entries for line in self._frames if line in _span(it)}
        found = []
        for entry, following in zip_longest(entries, entries[1:]):
            if self._within(lines := _span(entry)):
                has_members = following and following.start_line < entry.end_line
                is_container = has_members and entry.kind not in ("function", "method")
                score = self._score(lines) * (_CONTAINER_SHARE if is_container else 1.0)
                score += self._name_score(entry.name)
                if entry.kind not in CALLABLE_KINDS and entry.name not in self._query.by_name:
                    score *= DATA_WEIGHT
                score += _FRAME_WEIGHT * (entry in in_frames.values())
                found.append(Passage(self.document, lines, entry, score))
        share = _LOOSE_SHARE if entries else 1.0
        for line in [it for it in self.anchors if not any(it in each.lines for each in found)]:
            lines = self._paragraph(line)
            score = self._score(lines) + self._heading_score(line)
            score += _FRAME_WEIGHT * (line in self._frames)
            found.append(Passage(self.document, lines, None, share * score))
        chosen: list[Passage] = []
        for passage in sorted(found, key=lambda it: (-it.own_score, len(it.lines), it.lines.start)):
            lines = passage.lines
            apart = (lines.stop <= it.lines.start or it.lines.stop <= lines.start for it in chosen)
            if len(chosen) < most and all(apart):
                own = self._within(lines)
                passage.best_lines = nlargest(_BEST_LINES, own, key=self._worth.__getitem__)
                chosen.append(passage)
        # If only its path has a term, its start stands for it.
        start_lines = min(max(self.document.line_count, 1), _REACH)
        return chosen or [Passage(self.document, range(1, 1 + start_lines), None, 0.0)]

    def _anchors(self) -> list[int]:
        """The most promising lines, no two of them close together."""
        own = {line: worth + self._heading_score(line) for line, worth in self._worth.items()}
        scores = {
            line: own[line] + self._score(range(line - _REACH, line + _REACH))
            for line in nlargest(10 * _ANCHORS, own, key=own.__getitem__)
        }
        anchors: list[int] = []
        for line in sorted(scores, key=lambda line: (-scores[line], line)):
            if all(abs(line - other) > _REACH // 2 for other in anchors):
                anchors.append(line)
        return sorted(anchors[:_ANCHORS])

    def _paragraph(self, line: int) -> range:
        first = last = line
        while line - first < _REACH and self.document.line(first - 1).strip():
            first -= 1
        while last - line < _REACH and self.document.line(last + 1).strip():
            last += 1
        return range(first, last + 1)

    def _score(self, lines: range) -> float:
        length_ratio = max(len(lines) / _USUAL_LINES, 0.5)
        score = _LINE_WEIGHT * min(max(map(self._worth.__getitem__, self._within(lines))), 1)
        for share, numbers in zip(self._shares, self._lines, strict=True):
            if count := bisect_left(numbers, lines.stop) - bisect_left(numbers, lines.start):
                score += share * term_score(count, length_ratio)
        return score

    def _heading_score(self, line: int) -> float:
        heading = _HEADING.match(self.document.line(line)[:200])
        return self._name_score(_NAME.findall(heading[0])[-1]) if heading else 0.0

    def _name_score(self, name: str) -> float:
        """Highest for a name that has all the query's words and no others, and is in the query."""
        by_form, exact, shares = self._query.by_form, self._query.by_name.get(name), self._shares
        own = words(name)
        known = [by_form[word] for word in own if word in by_form]
        if not known:
            return 0.0 if exact is None else shares[exact]
        score = sum(shares[term] for term in set(known)) * (1 + len(known) / len(own)) / 2
        return score if exact is None else score + shares[exact]

    def _within(self, lines: range) -> list[int]:
        numbers = self._numbers
        return numbers[bisect_left(numbers, lines.start) : bisect_left(numbers, lines.stop)]


def _local_shares(shares: Sequence[float], lines: TermLines) -> list[float]:
    """A word that is all over a file does not tell its passages apart. Their sum stays the same."""
    local = [share / math.log(3 + len(own)) for share, own in zip(shares, lines, strict=True)]
    scale = sum(compress(shares, lines)) / (sum(compress(local, lines)) or 1)
    return [share * scale for share in local]


def _span(entry: Entry) -> range:
    return range(entry.comment_start_line or entry.start_line, entry.end_line + 1)
