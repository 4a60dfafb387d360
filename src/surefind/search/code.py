"""search_code: the definitions and passages that best answer some words."""

from collections.abc import Iterator

from ..engine.base import TermCounts
from ..engine.request import Selection
from ..options import CodeOptions
from ..results import CodeResult, Hint
from .code_hits import hits_in
from .context import SearchContext
from .file_kinds import is_test
from .hints.wording import code
from .order import frecency_scores
from .relevance import files as ranking
from .relevance.files import FileScorer
from .relevance.gaps import is_weak, missing_terms
from .relevance.query import Query
from .selection import globs_of

_COUNTING_SHARE = 0.5  # of a time budget, so that what was counted can still be ranked
_NAMED_MISSING = 8


def search_code(context: SearchContext, options: CodeOptions) -> CodeResult:
    """Call it within `context.run`."""
    query, budget = Query(options.query), context.budget
    selection = Selection(cwd=context.cwd, scopes=context.scopes, globs=globs_of(options))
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

    is_whole = counts.text_files and not (counts.timed_out or counts.tree_changed)
    missing = missing_terms(query, counts) if is_whole else []
    weak = bool(best) and is_weak(query, counts, best[0].file, missing)
    room = 0 if weak else context.defaults.max_excerpt_bytes  # weak hits are not worth the text
    hits, excerpts = hits_in(context, scorer, best, options.limit, room)
    result = CodeResult(
        hits=hits,
        excerpts=excerpts,
        total=len(hits),
        missing=[query.terms[term].text for term in missing],
        is_weak=weak,
        engine=counts.engine,
        files_read=counts.files_read,
        coverage=context.coverage(counts),
        warnings=context.warnings,
    )
    result.hints = list(_hints(result, options, counts, len(files) - len(wanted)))
    return result


def _hints(
    result: CodeResult, options: CodeOptions, counts: TermCounts, skipped_tests: int
) -> Iterator[Hint]:
    if not counts.text_files and result.coverage.complete:
        yield Hint("no-files", "No text file was searched. Check the path and the globs.")
        return
    if result.missing:
        named = ", ".join(map(code, result.missing[:_NAMED_MISSING]))
        more = len(result.missing) - _NAMED_MISSING
        named += f" and {more} more" if more > 0 else ""
        is_narrowed = options.path or options.include or options.exclude
        where = "in the files searched" if is_narrowed else "in the tree"
        yield Hint("missing", f"Nowhere {where}: {named}. Ignored and hidden files are left out.")
    if result.is_weak:
        yield Hint("weak", "Even the best file lacks the rarer words. Try the code's own words.")
    if skipped_tests and not result.hits:
        yield Hint("filtered", "Only tests have these words, and tests were skipped.")
