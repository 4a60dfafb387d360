"""The fallback engine: an installed ripgrep, run once for each scope.

A search counts every match but holds the records of only a few files. Any other file is searched
again if its lines are asked for.
"""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from ...cancel import Budget
from ...errors import EngineError
from ...options import GrepOptions
from ..base import (
    Candidates,
    FileOrder,
    FuzzyMatches,
    Hits,
    LeftOut,
    Listing,
    SearchErrors,
    TermCounts,
)
from ..request import FuzzyQuery, Scope, Selection
from ..terms import TermQuery
from . import records
from .left_out import why_left_out
from .lines import MatchedFile, read_lines
from .paths import below, exact_errors, names, selection_flags
from .process import RipgrepRun, grep_run
from .rows import rows
from .terms import count_terms

_HELD_BYTES_PER_LINE = 2048
_SCAN_REASON = "the kernel is missing or has failed, and ripgrep has no index"


@dataclass
class _Search:
    options: GrepOptions
    selection: Selection
    budget: Budget
    room: int  # bytes of records that can still be held
    hits: dict[str, MatchedFile] = field(default_factory=dict)
    failures: SearchErrors = field(default_factory=SearchErrors)
    files_read: int = 0

    def add(self, scope: Scope) -> None:
        # A file that is named is searched whole, even if it is binary.
        flags = ([] if scope.is_dir else ["--text"]) + selection_flags(self.selection, scope)
        run = grep_run(self.options, flags, self.selection.cwd, self.budget)
        if self.options.mode == "unmatched":
            for printed in _printed_paths(run):
                self._add_hit(scope, printed)
            self.failures.timed_out = run.timed_out
        else:
            self._read_records(scope, run)
        _add_errors(self.failures, self.selection, scope, run)

    def _add_hit(self, scope: Scope, printed: str) -> MatchedFile:
        shown, real = names(scope, below(scope, printed))
        hit = MatchedFile(shown, real, os.fsencode(printed), 0, [] if self.room else None)
        if _allows(self.selection, real):
            self.hits[shown] = hit
        return hit

    def _read_records(self, scope: Scope, run: RipgrepRun) -> None:
        multiline = self.options.multiline
        hit = MatchedFile("", "")
        allowed = 0
        finished = False
        with run.output() as output:
            for record in records.read_records(output):
                if record.startswith(records.MATCH):
                    if allowed:
                        allowed -= 1
                        hit.count += records.line_count(record) if multiline else 1
                    self._hold(hit, record)
                elif record.startswith(records.CONTEXT):
                    self._hold(hit, record)
                elif record.startswith(records.BEGIN):
                    hit = self._add_hit(scope, records.path_of(record))
                    allowed = self.options.max_count or sys.maxsize
                elif record is records.TOO_LONG and hit.display_path in self.hits:
                    self.failures.errors.append((hit.display_path, errno.EFBIG))
                elif record.endswith(records.SUMMARY_END):
                    if not self.selection.access:  # else its count would tell of denied files
                        self.files_read += records.files_searched(record)
                    finished = True
        if not (finished or run.timed_out):
            raise EngineError("ripgrep ended without finishing its answer")
        self.failures.timed_out = run.timed_out and not finished

    def _hold(self, hit: MatchedFile, record: bytes) -> None:
        if hit.held is None:
            return
        if len(record) <= self.room:
            self.room -= len(record)
            hit.held.append(record)
        else:
            hit.held = None


class RipgrepEngine:
    def grep(
        self,
        options: GrepOptions,
        selection: Selection,
        keep: int | None,
        budget: Budget,
        check: bool = True,
    ) -> Hits:
        return _hits(options, *self._search(options, selection, keep, budget), budget)

    def _search(
        self, options: GrepOptions, selection: Selection, keep: int | None, budget: Budget
    ) -> tuple[list[MatchedFile], SearchErrors, int]:
        room = sys.maxsize if keep is None else keep * _HELD_BYTES_PER_LINE
        if options.max_count == 0:
            # ripgrep would stop before it looks at the pattern.
            check = grep_run(
                replace(options, max_count=1, mode="lines"), [os.devnull], None, budget
            )
            with check.output() as output:
                output.read()
            return [], SearchErrors(), 0
        counting = options
        if options.max_count and options.lines_after:
            # ripgrep would report the matches in the last one's context as matches too.
            counting, room = replace(options, before=0, after=0), 0
        search = _Search(counting, selection, budget, room)
        for scope in selection.scopes:
            search.add(scope)
            if search.failures.timed_out:
                break
        hits = [hit for hit in search.hits.values() if hit.count or options.mode == "unmatched"]
        hits.sort(key=lambda hit: os.fsencode(hit.display_path))
        search.failures.errors[:] = sorted(set(search.failures.errors))
        return hits, search.failures, search.files_read

    def candidates(
        self, options: GrepOptions, selection: Selection, budget: Budget, most: int | None = None
    ) -> Candidates:
        """With no index, the only way to rule out a file is to search it."""
        hits, failures, files_read = self._search(options, selection, 0, budget)
        found = _hits(options, hits, failures, files_read, budget)
        too_many = most is not None and len(found.paths) > most
        given = slice(0 if too_many else None)

        def search(files: Sequence[int], keep: int | None, budget: Budget) -> Hits:
            return _hits(options, [hits[file] for file in files], failures, len(files), budget)

        return Candidates(
            engine="ripgrep",
            failures=found.failures,
            scan_reason=_SCAN_REASON,
            paths=found.paths[given],
            mtimes=found.mtimes[given],
            binary=[None for _ in found.paths[given]],
            walked_live=True,
            too_many=too_many,
            search=search,
            rows=found.rows,
        )

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        files: dict[str, int | None] = {}
        failures = SearchErrors()
        for scope in selection.scopes:
            # One thread keeps the order of the walk. ripgrep's own sort would print nothing
            # until the end, and so nothing at all if time ran out.
            flags = ["--files", "--null", "--threads=1", *selection_flags(selection, scope)]
            run = RipgrepRun(flags, selection.cwd, budget)
            for printed in _printed_paths(run):
                shown, real = names(scope, below(scope, printed))
                if _allows(selection, real):
                    files[shown] = _mtime_ns(real)
            _add_errors(failures, selection, scope, run)
            if run.timed_out:
                failures.timed_out = True
                break
        failures.errors[:] = sorted(set(failures.errors))
        paths = _ordered(files, order)[start:stop]
        return Listing(
            engine="ripgrep",
            failures=failures,
            scan_reason=_SCAN_REASON,
            paths=paths,
            mtimes=[_seconds(files[path]) for path in paths],
            total=len(files),
        )

    def refresh(self) -> None:
        """It holds nothing between searches."""

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        return count_terms(lambda each: self._search(each, selection, 0, budget), query, budget)

    def count_denied(self, selection: Selection, budget: Budget) -> int:
        every = self.list_files(replace(selection, access=None), "path", 0, 0, budget).total
        return every - self.list_files(selection, "path", 0, 0, budget).total

    def why_left_out(self, absolute_path: str, selection: Selection) -> LeftOut | None:
        return why_left_out(absolute_path, selection)

    def fuzzy(self, query: FuzzyQuery, selection: Selection, budget: Budget) -> FuzzyMatches:
        raise EngineError(
            "fuzzy search needs surefind's kernel, which is missing or has failed; "
            "reinstall surefind, or use glob or find_file"
        )


def _hits(
    options: GrepOptions,
    hits: list[MatchedFile],
    failures: SearchErrors,
    files_read: int,
    budget: Budget,
) -> Hits:
    return Hits(
        engine="ripgrep",
        failures=failures,
        scan_reason=_SCAN_REASON,
        paths=[hit.display_path for hit in hits],
        counts=[hit.count for hit in hits],
        mtimes=[_seconds(_mtime_ns(hit.canonical_path)) for hit in hits],
        files_read=max(files_read, len(hits)),
        read_lines=partial(read_lines, options, hits, failures, budget.cancel),
        rows=partial(rows, replace(options, before=0, after=0), hits, failures),
    )


def _printed_paths(run: RipgrepRun) -> Iterator[str]:
    with run.output() as output:
        rest = b""
        while chunk := output.read1():
            *whole, rest = (rest + chunk).split(b"\0")
            yield from map(os.fsdecode, whole)


def _allows(selection: Selection, path: str) -> bool:
    """ripgrep cannot be told the rules, so what it finds in a denied file is dropped."""
    return selection.access is None or selection.access.refusal(path) is None


def _add_errors(
    failures: SearchErrors, selection: Selection, scope: Scope, run: RipgrepRun
) -> None:
    for rest, number in exact_errors(scope, run.errors):
        shown, real = names(scope, rest)
        if not _allows(selection, real):
            continue
        if number != errno.ENOENT or not rest or os.path.islink(real):
            failures.errors.append((shown, number))
        else:
            # The message does not say whether it was a deleted file or a renamed folder.
            failures.tree_changed = True


def _mtime_ns(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def _seconds(mtime_ns: int | None) -> float:
    return (mtime_ns or 0) / 1e9


def _ordered(files: dict[str, int | None], order: FileOrder) -> list[str]:
    if order == "path":
        return sorted(files, key=os.fsencode)
    # As in ripgrep, a file whose time cannot be read counts as the newest.
    return sorted(
        files, key=lambda path: (files[path] is None, files[path] or 0), reverse=order == "newest"
    )
