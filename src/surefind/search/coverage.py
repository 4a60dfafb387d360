"""Saying what a search has missed."""

import errno
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from ..engine.base import Searched
from ..results import Coverage, Reason, Skipped

_MAX_SKIPPED = 30
_DENIALS = (errno.EACCES, errno.EPERM)


def merged(first: Coverage, second: Coverage) -> Coverage:
    if first.complete or second.complete:
        return second if first.complete else first
    skipped = {entry.path: entry for entry in (*first.skipped, *second.skipped)}
    return Coverage(
        complete=False,
        reasons=[each for each in get_args(Reason) if each in (*first.reasons, *second.reasons)],
        skipped=[skipped[path] for path in sorted(skipped)[:_MAX_SKIPPED]],
        skipped_count=max(len(skipped), first.skipped_count, second.skipped_count),
    )


def coverage_of(
    searches: Iterable[Searched],
    bad_paths: Sequence[tuple[str, int]],
    unjudged: Mapping[str, Reason],
) -> Coverage:
    errors = dict(bad_paths)
    reasons = set(unjudged.values())
    for outcome in (search.outcome for search in searches):
        errors.update(outcome.errors)
        if outcome.timed_out:
            reasons.add("time-budget")
        if outcome.tree_changed:
            reasons.add("tree-changed")
    if not errors and not reasons:
        return Coverage()
    for code in set(errors.values()):
        reasons.add("permission-denied" if code in _DENIALS else "read-error")
    codes = {
        **unjudged,
        **{path: errno.errorcode.get(code, "EIO") for path, code in errors.items()},
    }
    return Coverage(
        complete=False,
        reasons=[reason for reason in get_args(Reason) if reason in reasons],
        skipped=[Skipped(path or ".", codes[path]) for path in sorted(codes)[:_MAX_SKIPPED]],
        skipped_count=len(codes),
    )
