"""A search by words: the definitions and passages that best answer them."""

from collections.abc import Iterator
from heapq import nlargest
from typing import NamedTuple

from ..engine.base import TermCounts
from ..options import CodeOptions
from ..results import CodeResult
from ..symbols.documents import Allowance, Need
from ..symbols.outline import OUT_OF_TIME
from .context import SearchContext
from .file_kinds import is_test
from .order import frecency_scores
from .relevance.files import FileScorer, RankedFile, term_query
from .relevance.passages import FilePassages, Passage
from .relevance.query import Query
from .selection import globs_of

_COUNTING_SHARE = 0.5  # of a time budget, so that what was counted can still be ranked
_PARSING_SECONDS = 5.0
_HITS_PER_FILE = 3
_PASSAGES_PER_FILE = 5  # those that are not hits can still be shown
# What a file's later hit loses against its first: the one, and up to the other for being worse.
_REPEAT_COST, _WORSE_PASSAGE_COST = 3.5, 6.0


class Found(NamedTuple):
    result: CodeResult  # which lacks its hits
    hits: list[Passage]  # best first
    passages: list[Passage]  # of the files that have a hit
    counts: TermCounts


def find_code(context: SearchContext, options: CodeOptions) -> Found:
    """Call it within `context.run`."""
    query, budget = Query(options.query), context.budget
    selection = context.selection(*globs_of(options))
    seconds = budget.seconds_left()
    counting = budget if seconds is None else budget.at_most(_COUNTING_SHARE * seconds)
    counts = context.engine.count_terms(term_query(query), selection, counting)
    scorer = FileScorer(query, counts)

    files = counts.files
    in_use = frecency_scores(context, [it.path for it in files], [it.mtime for it in files])
    wanted = {
        at: in_use[at].total if at in in_use else 0.0
        for at, file in enumerate(files)
        if not (options.skip_tests and is_test(file.path))
    }
    best = scorer.best(wanted, options.limit)
    by_file = list(_passages(context, scorer, best))
    eligible = (passage for own in by_file for passage in own[:_HITS_PER_FILE])
    hits = nlargest(options.limit, eligible, key=lambda it: it.score)

    is_whole = counts.text_files and not (counts.outcome.timed_out or counts.outcome.tree_changed)
    missing = scorer.missing_terms() if is_whole else []
    result = CodeResult(
        hits=[],
        total=len(hits),
        missing=[query.terms[term].text for term in missing],
        is_weak=bool(best) and scorer.is_weak(best[0].file, missing),
        engine=counts.outcome.engine,
        files_read=counts.files_read,
        coverage=context.coverage(counts),
        warnings=context.warnings,
    )
    return Found(result, hits, [it for own in by_file if own[0] in hits for it in own], counts)


def _passages(
    context: SearchContext, scorer: FileScorer, files: list[RankedFile]
) -> Iterator[list[Passage]]:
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
        chosen = file.best(_PASSAGES_PER_FILE)
        top = chosen[0].own_score
        for rank, passage in enumerate(chosen):
            cost = rank and _REPEAT_COST + _WORSE_PASSAGE_COST * (1 - passage.own_score / top)
            passage.file_score, passage.score = score, round(score - cost, 3)
        yield chosen
