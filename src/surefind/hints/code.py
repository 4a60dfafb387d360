"""Hints for a search by words."""

from collections.abc import Iterator

from ..engine.base import TermCounts
from ..options import CodeOptions
from ..output.escaping import code
from ..results import CodeResult, Hint
from ..search.context import SearchContext
from ..search.file_kinds import is_test

_NAMED_MISSING = 8


def code_hints(
    context: SearchContext, options: CodeOptions, counts: TermCounts, result: CodeResult
) -> list[Hint]:
    return list(_hints(result, options, counts))


def _hints(result: CodeResult, options: CodeOptions, counts: TermCounts) -> Iterator[Hint]:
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
    if options.skip_tests and not result.hits and any(is_test(file.path) for file in counts.files):
        yield Hint("filtered", "Only tests have these words, and tests were skipped.")
