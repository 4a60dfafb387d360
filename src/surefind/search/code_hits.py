"""From the best files of a search by words to its hits, each with an excerpt."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from ..annotator import PageFile
from ..results import CodeHit, Match
from ..symbols import OUT_OF_TIME, SYMBOLS, Allowance, NoOutlineError, as_searched, read_lines
from ..system.reading import open_regular
from .context import SearchContext
from .excerpts.parts import take_lines
from .excerpts.source import SourceFile
from .relevance.files import FileScorer, RankedFile
from .relevance.passages import FilePassages, Passage

_PARSING_SECONDS = 5.0
_HITS_PER_FILE = 3
# What a file's later hit loses against its first: the one, and up to the other for being worse.
_REPEAT_COST, _WORSE_PASSAGE_COST = 2.5, 6.0
_FIRST_SHARE, _LATER_SHARE = 0.6, 0.3  # of the room for excerpts
_HITS_WITH_ROOM = 4  # the others have only their first and best lines
_LINE_CHARS = 300


class _ScoredPassage(NamedTuple):
    score: float
    file: FilePassages
    passage: Passage


def hits_in(
    context: SearchContext,
    scorer: FileScorer,
    files: list[RankedFile],
    limit: int,
    room: int,
) -> list[CodeHit]:
    """Best first. The first few share `room` bytes of source."""
    hits, left = [], room
    best = nlargest(limit, _passages(context, scorer, files), key=lambda it: it.score)
    for rank, (score, file, passage) in enumerate(best):
        source, entry, lines = file.source, passage.entry, passage.lines
        symbol = entry.symbol() if entry else None
        anchors = file.best_lines(passage, 6)
        numbers = {entry.name_line if entry else lines.start, *anchors[:2]}
        if rank < _HITS_WITH_ROOM and len(source):
            allowed = min(left, int(room * (_LATER_SHARE if rank else _FIRST_SHARE)))
            if symbol:
                taken, cost = take_lines(source, symbol, [*anchors, symbol.start_line], allowed)
            else:
                cost = source.cost(lines)
                taken, cost = (set(lines), cost) if cost <= allowed else (set(), 0)
            numbers |= taken
            left -= cost
        hits.append(
            CodeHit(
                path=source.path,
                start_line=entry.start_line if entry else lines.start,
                end_line=lines[-1],
                symbol=symbol,
                text="\n".join(_line(source, number) for number in sorted(numbers)),
                line_numbers=sorted(numbers),
                score=round(score, 3),
            )
        )
    return hits


def _passages(
    context: SearchContext, scorer: FileScorer, files: list[RankedFile]
) -> Iterator[_ScoredPassage]:
    """Only these files are parsed: definitions choose among a file's lines, not among files."""
    each = [
        FilePassages(scorer, SourceFile(file.path, context.absolute(file.path)), lines)
        for _, file, lines in files
    ]
    pages = [_page(file) for file in each if len(file.source)]
    outlines = SYMBOLS.entries_around(pages, context.budget.at_most(_PARSING_SECONDS), Allowance())
    for (score, _, _), file in zip(files, each, strict=True):
        entries = outlines.get(file.source.absolute, [])
        if isinstance(entries, NoOutlineError):
            if entries.reason == OUT_OF_TIME:
                context.warn([f"some hits are passages, not definitions: {entries.reason}"])
            entries = []
        first, *later = file.best(entries, _HITS_PER_FILE)
        yield _ScoredPassage(score, file, first)
        for passage in later:
            cost = _REPEAT_COST + _WORSE_PASSAGE_COST * (1 - passage.score / first.score)
            yield _ScoredPassage(score - cost, file, passage)


def _page(file: FilePassages) -> PageFile:
    """The anchors, as the parser takes a grep's matches."""
    source = file.source
    try:
        with open_regular(source.absolute) as opened:
            lengths = map(len, as_searched(opened.read()).split(b"\n"))
    except OSError:
        return PageFile(source.absolute)
    starts = [0, *accumulate(length + 1 for length in lengths)]
    anchors = [line for line in file.anchors if line < len(starts)]
    matches = [Match(source.path, line, "") for line in anchors]
    return PageFile(source.absolute, matches, [starts[line - 1] for line in anchors])


def _line(source: SourceFile, number: int) -> str:
    line = source.line(number)
    if not len(source):  # the file is too large to hold
        with suppress(OSError):
            line = b"".join(read_lines(source.absolute, number, 1)).decode(errors="replace")
    return line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"
