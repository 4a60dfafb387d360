"""search_code: the definitions and passages that best answer some words."""

from ..engine.request import Selection
from ..options import CodeOptions
from ..results import CodeResult
from .code_hits import hits_in
from .context import SearchContext
from .file_kinds import is_test
from .order import frecency_scores
from .relevance import files as ranking
from .relevance.files import FileScorer
from .relevance.gaps import is_weak, missing_terms
from .relevance.query import Query
from .selection import globs_of

_COUNTING_SHARE = 0.5  # of a time budget, so that what was counted can still be ranked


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
    result.hints = context.explain.code_hints(context, options, counts, result)
    return result
