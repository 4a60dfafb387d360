"""How well files answer a query: by their counts and paths, then by where their terms are."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from ...engine.base import CountedFile, TermCounts, TermLines, TermQuery
from ..file_kinds import FileKind, holds_code, kind_of
from .query import Query
from .terms import idf, is_cjk, saturation, words

# What each signal adds to a file's score at full strength. `bench/relevance` tests them.
TEXT = 2.7  # BM25 of the query's words
IN_HEADING = 1.3  # words on a line that seems to define something
FILE_NAME = 6.5  # words in the file's name, the more so if it has no others
FOLDER = 5.0
EXACT_TEXT = 2.0  # identifiers, as they were written
EXACT_HEADING = 4.6
EXACT_FILE_NAME = 6.0
SAME_LINE = 2.2  # words on one line
SAME_WINDOW = 2.7  # BM25 of the best 30 lines
SIZE = 3.6  # BM25 favours short files, but the answer is seldom in a stub
SOURCE = 5.0  # not a test, a document, data, or a generated or vendored file
# The benchmark has no case of these three.
QUOTE = 6.0  # quoted text
FRAME = 3.0  # the query names the file, as a stack trace does
IN_USE = 1.0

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
_SMALL_BYTES, _LARGE_BYTES = 100, 100_000  # between which `SIZE` grows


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


def line_worths(terms: Iterable[tuple[float, Iterable[int]]]) -> dict[int, float]:
    """From each term's share and lines, the sum of the shares on each line."""
    worths: dict[int, float] = defaultdict(float)
    for share, lines in terms:
        for line in set(lines):
            worths[line] += share
    return worths


class RankedFile(NamedTuple):
    score: float
    file: CountedFile
    lines: TermLines


class FileScorer:
    def __init__(self, query: Query, counts: TermCounts) -> None:
        self.query = query
        self._counts = counts
        self._average_bytes = counts.text_bytes / counts.text_files if counts.text_bytes else 1
        # Among very many files, some have a query's word in their path by chance.
        self._path_trust = min(1.0, _LARGE_TREE_FILES / max(counts.text_files, 1)) ** 0.3
        # The terms that are in some file's text or path.
        self._present = {term for file in counts.files for term, *_ in file.terms}
        self._present.update(term for term, files in enumerate(counts.matching_files) if files)
        self._rarity = [idf(files, counts.text_files) for files in counts.matching_files]
        totals: dict[str, float] = defaultdict(float)
        for at in sorted(self._present):
            totals[query.terms[at].kind] += self._rarity[at]
        totals["name"] = max(totals["name"], totals["word"])
        # Each term's share of its kind. One name among many words is only a part of the query.
        self.shares = [
            self._rarity[at] / totals[term.kind] if at in self._present else 0.0
            for at, term in enumerate(query.terms)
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

    def missing_terms(self) -> list[int]:
        """The words, names and quotes that are in no file's text or path."""
        # A pair of characters may be the end of one Chinese word and the start of the next.
        characters = {it for at in self._present for it in self.query.terms[at].text if is_cjk(it)}
        return [
            at
            for at, (kind, text, _) in enumerate(self.query.terms)
            if at not in self._present
            and (
                kind == "quote"
                or (kind == "name" and len(words(text)) > 1)
                or (kind == "word" and characters.isdisjoint(text))
            )
        ]

    def is_weak(self, best: CountedFile, missing: list[int]) -> bool:
        """Whether the best file lacks much of the query, counting rare words for more."""
        query, own = self.query, {term for term, *_ in best.terms}
        if query.lines_named_in(best.path) or any(query.terms[at].kind == "quote" for at in own):
            return False
        rarity = {
            term: self._rarity[term]
            for term in query.words
            if term in own or term in missing or self._counts.matching_files[term]
        }
        nowhere = rarity.keys() & missing
        share = 2 / 3 if len(rarity) <= _TELLING_WORDS and nowhere else 1 / 2
        if len(nowhere) == 1 and len(rarity) > 2:  # one among others is likely a filler: "somehow"
            del rarity[nowhere.pop()]
        wanted = sum(sorted(rarity.values())[-_TELLING_WORDS:])
        return sum(value for term, value in rarity.items() if term in own) < share * wanted

    def _by_counts(self, file: CountedFile, frecency: float) -> float:
        length_ratio = file.size / self._average_bytes
        score, in_file_name = 0.0, []
        for term, count, in_heading, in_name, in_folder in file.terms:
            kind, in_text = self.query.terms[term].kind, term_score(count, length_ratio)
            if kind == "word":
                worth = TEXT * in_text + IN_HEADING * in_heading
                if in_name:
                    in_file_name.append(self.shares[term])
                elif in_folder:
                    worth += FOLDER * self._path_trust
            elif kind == "name":
                worth = EXACT_TEXT * in_text + EXACT_HEADING * in_heading
                worth += EXACT_FILE_NAME * in_name * self._path_trust
            else:
                worth = QUOTE if kind == "quote" and count else 0.0
            score += self.shares[term] * worth
        if in_file_name:
            name = words(file.path.rpartition("/")[2].partition(".")[0])
            part_of_name = len(in_file_name) / max(len(name), len(in_file_name))
            fit = part_of_name * math.sqrt(sum(in_file_name))
            score += FILE_NAME * fit * self._path_trust
        if self.query.lines_named_in(file.path):
            score += FRAME
        size = min(max(file.size, _SMALL_BYTES), _LARGE_BYTES)
        score += SIZE * math.log(size / _SMALL_BYTES, _LARGE_BYTES / _SMALL_BYTES)
        if kind_of(file.path) is FileKind.SOURCE and holds_code(file.path):
            score += SOURCE
        return score + IN_USE * frecency / (1 + frecency)

    def _by_lines(self, lines: TermLines) -> float:
        """What it adds that the words are close together."""
        own = [(self.shares[term], lines[term]) for term in self.query.words]
        in_window: dict[int, float] = defaultdict(float)
        for share, numbers in own:
            halves = [2 * line // _WINDOW_LINES for line in numbers]
            for start, count in Counter(halves + [it - 1 for it in halves]).items():
                in_window[start] += share * term_score(count)
        on_line = max(line_worths(own).values(), default=0)
        return SAME_LINE * on_line + SAME_WINDOW * max(in_window.values(), default=0)
