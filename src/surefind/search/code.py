"""A search by words: the definitions and passages that best answer them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..engine.base import TermCounts
from ..options import CodeOptions
from ..results import CodeHit, CodeResult
from ..symbols.document import Document
from ..symbols.documents import Allowance, Need
from ..symbols.outline import OUT_OF_TIME
from .context import SearchContext
from .file_kinds import is_test
from .order import frecency_scores
from .relevance import files as ranking
from .relevance.files import FileScorer, RankedFile, is_weak, missing_terms
from .relevance.passages import FilePassages
from .relevance.query import Query
from .selection import globs_of

_COUNTING_SHARE = 0.5  # of a time budget, so that what was counted can still be ranked
_PARSING_SECONDS = 5.0
_HITS_PER_FILE = 3
_PASSAGES_PER_FILE = 5  # those that are not hits can still be shown
_BEST_LINES = 6  # of a passage
# What a file's later hit loses against its first: the one, and up to the other for being worse.
_REPEAT_COST, _WORSE_PASSAGE_COST = 3.5, 6.0


class Passage(NamedTuple):
    hit: CodeHit  # with no text yet
    document: Document
    lines: range  # with the comment above a definition
    best_lines: list[int]
    file_score: float
    own_score: float  # within its file
    rank: int  # within its file


class Found(NamedTuple):
    result: CodeResult
    passages: list[Passage]  # of the files that have a hit
    counts: TermCounts


def find_code(context: SearchContext, options: CodeOptions) -> Found:
    """Call it within `context.run`."""
    query, budget = Query(options.query), context.budget
    selection = context.selection(*globs_of(options))
    seconds = budget.seconds_left()
    counting = budget if seconds is None else budget.at_most(_COUNTING_SHARE * seconds)
    counts = context.engine.count_terms(ranking.term_query(query), selection, counting)
    scorer = FileScorer(query, counts, ranking.WEIGHTS)

    files = counts.files
    in_use = frecency_scores(context, [it.path for it in files], [it.mtime for it in files])
    wanted = {
        at: in_use[at].total if at in in_use else 0.0
        for at, file in enumerate(files)
        if not (options.skip_tests and is_test(file.path))
    }
    best = scorer.best(wanted, options.limit)
    passages = list(_passages(context, scorer, best))
    hits = [each.hit for each in passages if each.rank < _HITS_PER_FILE]
    hits = sorted(hits, key=lambda hit: -hit.score)[: options.limit]

    is_whole = counts.text_files and not (counts.outcome.timed_out or counts.outcome.tree_changed)
    missing = missing_terms(query, counts) if is_whole else []
    result = CodeResult(
        hits=hits,
        total=len(hits),
        missing=[query.terms[term].text for term in missing],
        is_weak=bool(best) and is_weak(query, counts, best[0].file, missing),
        engine=counts.outcome.engine,
        files_read=counts.files_read,
        coverage=context.coverage(counts),
        warnings=context.warnings,
    )
    with_hits = {hit.path for hit in hits}
    return Found(result, [each for each in passages if each.hit.path in with_hits], counts)


def _passages(
    context: SearchContext, scorer: FileScorer, files: list[RankedFile]
) -> Iterator[Passage]:
    """Only these files are parsed: definitions choose among a file's lines, not among files."""
    budget = context.budget.at_most(_PARSING_SECONDS)
    for at, (score, counted, term_lines) in enumerate(files):
        if at and context.budget.is_spent():
            context.unjudged.update((later.file.path, "time-budget") for later in files[at:])
            return
        document = context.documents[counted.path]
        file = FilePassages(scorer, document, term_lines)
        failures = context.documents.parse([(document, Need(file.anchors))], budget, Allowance())
        if failures.get(document) == OUT_OF_TIME:
            context.warn([f"some hits are passages, not definitions: {OUT_OF_TIME}"])
        chosen = file.best(document.outline.entries, _PASSAGES_PER_FILE)
        for rank, passage in enumerate(chosen):
            own, lines, entry = passage
            cost = rank and _REPEAT_COST + _WORSE_PASSAGE_COST * (1 - own / chosen[0].score)
            hit = CodeHit(
                path=document.path,
                start_line=entry.start_line if entry else lines.start,
                end_line=lines[-1],
                symbol=entry.symbol() if entry else None,
                text="",
                line_numbers=[],
                score=round(score - cost, 3),
            )
            yield Passage(
                hit, document, lines, file.best_lines(passage, _BEST_LINES), score, own, rank
            )
