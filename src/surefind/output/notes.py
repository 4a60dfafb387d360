"""What a command says on standard error, beside its results."""

import errno
import os
from collections.abc import Iterator

from ..results import DefinitionResult, GrepResult, PagedResult, Result
from .layout import plural


def notes(result: Result, offers_more: bool) -> Iterator[str]:
    coverage = result.coverage
    for entry in coverage.skipped:
        number = getattr(errno, entry.code, None)
        yield f"{entry.path}: {os.strerror(number) if number else 'not judged'} ({entry.code})"
    if more := coverage.skipped_count - len(coverage.skipped):
        yield f"{more} more paths were not read"
    if not coverage.complete:
        yield f"the search is incomplete ({', '.join(coverage.reasons)}); there may be more results"
    if "time-budget" in coverage.reasons:
        yield "to go on, narrow the path or raise --time-budget-ms"
    if isinstance(result, GrepResult) and result.skipped_tests:
        yield f"skipped {plural(result.skipped_tests, 'result')} in tests"
    yield from (f"hint: {hint.message}" for hint in result.hints)
    yield from (f"warning: {warning}" for warning in result.warnings)
    if offers_more and isinstance(result, PagedResult) and result.next_cursor:
        yield f"{result.total} results in all; for more, add --cursor={result.next_cursor}"
    if offers_more and isinstance(result, DefinitionResult) and result.next_cursor:
        yield f"for more uses, add --cursor={result.next_cursor}"
    if (
        offers_more
        and isinstance(result, DefinitionResult)
        and result.total > len(result.definitions)
    ):
        yield f"{result.total} definitions in all; for more, raise --limit"
