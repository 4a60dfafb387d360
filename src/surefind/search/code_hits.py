"""From the best files of a search by words to its hits, each with an excerpt."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from io import BytesIO
from itertools import accumulate
from math import inf

from ..annotator import PageFile
from ..results import CodeHit, Excerpt, Match
from ..symbols import OUT_OF_TIME, SYMBOLS, Allowance, NoOutlineError, as_searched, read_lines
from ..system.reading import open_regular
from .context import SearchContext
from .excerpts.passages import RankedPassage, choose_lines
from .excerpts.source import SourceFile
from .relevance.files import FileScorer, RankedFile
from .relevance.passages import FilePassages

_PARSING_SECONDS = 5.0
_HITS_PER_FILE = 3
# What a file's later hit loses against its first: the one, and up to the other for being worse.
_REPEAT_COST, _WORSE_PASSAGE_COST = 3.5, 6.0
_PASSAGES_PER_FILE = 5  # those that are not hits can still be shown
_LINE_CHARS = 300


def hits_in(
    context: SearchContext,
    scorer: FileScorer,
    files: list[RankedFile],
    limit: int,
    room: int,
) -> tuple[list[CodeHit], list[Excerpt]]:
    """Best first, and other source of their files. The two share `room` bytes."""
    passages = list(_passages(context, scorer, files))
    best = nlargest(
        limit, (each for each in passages if each.score > -inf), key=lambda it: it.score
    )
    with_hits = {each.file for each in best}
    passages = [each for each in passages if each.file in with_hits]
    excerpts = choose_lines(passages, room, context.budget)
    excerpts[:0] = (
        excerpt
        for each in passages
        if each not in best
        for excerpt in each.file.source.excerpts(each.lines, each.symbol)
    )
    hits = []
    for each in best:
        source, entry, lines = each.file.source, each.passage.entry, each.passage.lines
        numbers = each.lines or {*each.file.best_lines(each.passage, 1)} or {lines.start}
        hits.append(
            CodeHit(
                path=source.path,
                start_line=entry.start_line if entry else lines.start,
                end_line=lines[-1],
                symbol=each.symbol,
                text="\n".join(_line(source, number) for number in sorted(numbers)),
                line_numbers=sorted(numbers),
                score=round(each.score, 3),
            )
        )
    return hits, excerpts


def _passages(
    context: SearchContext, scorer: FileScorer, files: list[RankedFile]
) -> Iterator[RankedPassage]:
    """Only these files are parsed: definitions choose among a file's lines, not among files."""
    budget = context.budget.at_most(_PARSING_SECONDS)
    for at, (score, counted, lines) in enumerate(files):  # one at a time, which keeps memory low
        if at and context.budget.is_spent():
            context.unjudged.update((later.file.path, "time-budget") for later in files[at:])
            return
        absolute = context.absolute(counted.path)
        file = FilePassages(scorer, SourceFile(counted.path, absolute), lines)
        pages = [_page(file)] if len(file.source) else []
        entries = SYMBOLS.entries_around(pages, budget, Allowance()).get(absolute, [])
        if isinstance(entries, NoOutlineError):
            if entries.reason == OUT_OF_TIME:
                context.warn([f"some hits are passages, not definitions: {entries.reason}"])
            entries = []
        first, *later = file.best(entries, _PASSAGES_PER_FILE)
        file.keep_only([first, *later])
        yield RankedPassage(score, score, file, first)
        for rank, passage in enumerate(later, 1):
            cost = _REPEAT_COST + _WORSE_PASSAGE_COST * (1 - passage.score / first.score)
            yield RankedPassage(
                score - cost if rank < _HITS_PER_FILE else -inf, score, file, passage
            )


def _page(file: FilePassages) -> PageFile:
    """The anchors, as the parser takes a grep's matches."""
    source = file.source
    try:
        with open_regular(source.absolute) as opened:
            text = as_searched(opened.read())
    except OSError:
        return PageFile(source.absolute)
    starts = enumerate(accumulate(map(len, BytesIO(text)), initial=0), 1)
    offsets = {line: start for line, start in starts if line in file.anchors}
    matches = [Match(source.path, line, "") for line in offsets]
    return PageFile(source.absolute, matches, list(offsets.values()))


def _line(source: SourceFile, number: int) -> str:
    line = source.line(number)
    if not len(source):  # the file is too large to hold
        with suppress(OSError):
            line = b"".join(read_lines(source.absolute, number, 1)).decode(errors="replace")
    return line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"
