"""How well files answer a query: by their counts and paths, then by where their terms are."""

import math
from collections import Counter
from collections.abc import Mapping
from heapq import nlargest
from typing import NamedTuple

import msgspec

from ...engine.base import CountedFile, TermCounts, TermLines, TermQuery
from ..file_kinds import FileKind, holds_code, kind_of
from .query import Query
from .terms import idf, is_cjk, saturation, words


class Weights(msgspec.Struct, frozen=True):
    """What each signal adds to a file's score at full strength. `bench/relevance` tests them."""

    text: float = 2.7  # BM25 of the query's words
    heading: float = 1.3  # words on a line that seems to define something
    file_name: float = 6.5  # words in the file's name, the more so if it has no others
    folder: float = 5.0
    exact_text: float = 2.0  # identifiers, as they were written
    exact_heading: float = 4.6
    exact_file_name: float = 6.0
    same_line: float = 2.2  # words on one line
    same_window: float = 2.7  # BM25 of the best 30 lines
    size: float = 3.6  # BM25 favours short files, but the answer is seldom in a stub
    source: float = 5.0  # not a test, a document, data, or a generated or vendored file
    # The benchmark has no case of these three.
    quote: float = 6.0  # quoted text
    frame: float = 3.0  # the query names the file, as a stack trace does
    in_use: float = 1.0


WEIGHTS = Weights()

_MODIFIERS = (
    r"export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract"
    r"|sealed|open|async|local|inline|override|data|case|enum|typedef"
)
_KEYWORDS = (
    r"class|interface|trait|protocol|object|module|defmodule|record|type|newtype|data"
    r"|def|defp|defmacro|fn|fun|func(?: \([^)\n]*\))?|function|#define"
)
# The start of a line that seems to define something, up to its name. It is one rough rule for all
# languages, since it runs on every file that is read.
HEADING = (
    rf"[ \t]*(?:(?:{_MODIFIERS}) +)*"
    rf"(?:(?:{_KEYWORDS})[ \t]+[\w.:]+|(?:struct|enum) +\w+ *(?:[{{:<(\r\n]|$))"
    r"|[ \t]*(?:export|pub|public|protected) [^(={:;\n]*"
    r"|[A-Za-z_][\w.:* ]*(?:\(| ::| =)"
)
_READ_LIMIT_BYTES = 96 << 20  # about a tenth of a second's reading
_SHORTLIST_FILES = 400
_REREAD_FILES = 30  # to see where their terms are
_WINDOW_LINES = 30
_TELLING_WORDS = 8  # a long report has many words that no file need have
_LARGE_TREE_FILES = 5000
_SMALL_BYTES, _LARGE_BYTES = 100, 100_000  # between which `size` grows


def term_query(query: Query) -> TermQuery:
    return TermQuery(
        terms=[term.counted for term in query.terms],
        heading=HEADING,
        bonus=0.5,
        read_limit_bytes=_READ_LIMIT_BYTES,
        shortlist_files=_SHORTLIST_FILES,
    )


def term_score(count: float, length_ratio: float = 1.0) -> float:
    """From 0 to 1. Code repeats its words more than prose does, so a count weighs less."""
    return saturation(count / 2, length_ratio) / 2.2


class RankedFile(NamedTuple):
    score: float
    file: CountedFile
    lines: TermLines


class FileScorer:
    def __init__(self, query: Query, counts: TermCounts, weights: Weights) -> None:
        self.query = query
        self._counts, self._weights = counts, weights
        self._average_bytes = counts.text_bytes / counts.text_files if counts.text_bytes else 1
        # Among very many files, some have a query's word in their path by chance.
        self._path_trust = min(1.0, _LARGE_TREE_FILES / max(counts.text_files, 1)) ** 0.3
        in_paths = {term for file in counts.files for term, *_ in file.terms}
        rarity = [
            idf(matching, counts.text_files) if matching or term in in_paths else 0.0
            for term, matching in enumerate(counts.matching_files)
        ]
        totals: dict[str, float] = dict.fromkeys(("word", "name", "quote", "file"), 0.0)
        for term, value in zip(query.terms, rarity, strict=True):
            totals[term.kind] += value
        totals["name"] = max(totals["name"], totals["word"])
        # Each term's share of its kind. One name among many words is only a part of the query.
        self.shares = [
            value and value / totals[term.kind]
            for term, value in zip(query.terms, rarity, strict=True)
        ]

    def best(self, frecencies: Mapping[int, float], most: int) -> list[RankedFile]:
        """The best of some counted files, which are given by index, each with its frecency."""
        files = self._counts.files
        scores = {at: self._by_counts(files[at], value) for at, value in frecencies.items()}
        count = most if self._counts.outcome.timed_out else max(_REREAD_FILES, most)
        reread = nlargest(count, scores, key=scores.__getitem__)
        ranked = (
            RankedFile(scores[at] + self._by_lines(lines), files[at], lines)
            for at, lines in zip(reread, self._counts.find_lines(reread), strict=True)
        )
        return nlargest(most, ranked, key=lambda each: each.score)

    def _by_counts(self, file: CountedFile, frecency: float) -> float:
        weights, length_ratio = self._weights, file.size / self._average_bytes
        score, in_file_name = 0.0, []
        for term, count, in_heading, in_name, in_folder in file.terms:
            kind, in_text = self.query.terms[term].kind, term_score(count, length_ratio)
            if kind == "word":
                worth = weights.text * in_text + weights.heading * in_heading
                if in_name:
                    in_file_name.append(self.shares[term])
                elif in_folder:
                    worth += weights.folder * self._path_trust
            elif kind == "name":
                worth = weights.exact_text * in_text + weights.exact_heading * in_heading
                worth += weights.exact_file_name * in_name * self._path_trust
            else:
                worth = weights.quote if kind == "quote" and count else 0.0
            score += self.shares[term] * worth
        if in_file_name:
            name = words(file.path.rpartition("/")[2].partition(".")[0])
            part_of_name = len(in_file_name) / max(len(name), len(in_file_name))
            fit = part_of_name * math.sqrt(sum(in_file_name))
            score += weights.file_name * fit * self._path_trust
        if self.query.lines_named_in(file.path):
            score += weights.frame
        size = min(max(file.size, _SMALL_BYTES), _LARGE_BYTES)
        score += weights.size * math.log(size / _SMALL_BYTES, _LARGE_BYTES / _SMALL_BYTES)
        if kind_of(file.path) is FileKind.SOURCE and holds_code(file.path):
            score += weights.source
        return score + weights.in_use * frecency / (1 + frecency)

    def _by_lines(self, lines: TermLines) -> float:
        """What it adds that the words are close together."""
        half = _WINDOW_LINES // 2
        on_line: dict[int, float] = {}
        in_window: dict[int, float] = {}
        for term in self.query.words:
            share = self.shares[term]
            _add(on_line, dict.fromkeys(lines[term], share))
            halves = Counter(line // half for line in lines[term])
            windows = halves + Counter({start - 1: count for start, count in halves.items()})
            _add(in_window, {start: share * term_score(count) for start, count in windows.items()})
        line, window = max(on_line.values(), default=0), max(in_window.values(), default=0)
        return self._weights.same_line * line + self._weights.same_window * window


def _add(totals: dict[int, float], values: Mapping[int, float]) -> None:
    for key, value in values.items():
        totals[key] = totals.get(key, 0.0) + value


def missing_terms(query: Query, counts: TermCounts) -> list[int]:
    """The words, names and quotes that are in no file's text or path."""
    present = {term for file in counts.files for term, *_ in file.terms}
    present.update(term for term, files in enumerate(counts.matching_files) if files)
    # A pair of characters may be the end of one Chinese word and the start of the next.
    characters = {it for term in present for it in query.terms[term].text if is_cjk(it)}
    return [
        at
        for at, (kind, text, _) in enumerate(query.terms)
        if at not in present
        and (
            kind == "quote"
            or (kind == "name" and len(words(text)) > 1)
            or (kind == "word" and characters.isdisjoint(text))
        )
    ]


def is_weak(query: Query, counts: TermCounts, best: CountedFile, missing: list[int]) -> bool:
    """Whether the best file lacks much of the query, counting rare words for more."""
    own = {term for term, *_ in best.terms}
    if query.lines_named_in(best.path) or any(query.terms[term].kind == "quote" for term in own):
        return False
    rarity = {
        term: idf(counts.matching_files[term], counts.text_files)
        for term in query.words
        if term in own or term in missing or counts.matching_files[term]
    }
    nowhere = rarity.keys() & missing
    share = 2 / 3 if len(rarity) <= _TELLING_WORDS and nowhere else 1 / 2
    if len(nowhere) == 1 and len(rarity) > 2:  # one among others is likely a filler, as "somehow"
        del rarity[nowhere.pop()]
    wanted = sum(sorted(rarity.values())[-_TELLING_WORDS:])
    return sum(value for term, value in rarity.items() if term in own) < share * wanted
