"""The kernel as an engine. With no tree, it walks every scope live."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from .. import _kernel
from ..cancel import Budget, CancelToken
from ..errors import PatternError
from ..limits import MAX_COMPILED_REGEX_BYTES, MAX_LINE_BYTES
from ..options import GrepOptions
from ..results import ContextLine, Match
from .base import (
    MAX_OCCURRENCES,
    VCS_FOLDERS,
    VCS_GLOBS,
    Candidates,
    Chunk,
    CountedFile,
    FileOrder,
    FuzzyMatches,
    FuzzyQuery,
    Hits,
    LeftOut,
    LineRange,
    Lines,
    Listing,
    Outcome,
    RowFormat,
    Scope,
    Selection,
    TermCounts,
    TermLines,
    TermQuery,
    attach_context,
)

_WALKED_LIVE = (
    "some folders are not held in memory (ignored, new, behind a link or outside the root), "
    "and were read from disk"
)
_VCS_NAMES = frozenset(VCS_FOLDERS)
# Compiling globs takes longer than finding a rare name, and a host passes the same ones each time.
_filter = lru_cache(maxsize=32)(_kernel.Filter)
_gate = lru_cache(maxsize=32)(_kernel.Gate)


@lru_cache(maxsize=64)
def kept_count(what: str, selection: Selection) -> dict[int | None, Any]:
    """Counting visits every file, so the last count is kept, by its tree's clock."""
    return {}


def limit_of(budget: Budget) -> tuple[float | None, Callable[[], None]]:
    budget.cancel.check()
    return budget.seconds_left(), budget.cancel.check


class Found:
    """The files that match, or that may, and the ways to read further in them."""

    def __init__(
        self, files: _kernel.Files, options: GrepOptions, outcome: Outcome, cancel: CancelToken
    ) -> None:
        self.files, self.options = files, options
        self.outcome, self.cancel = outcome, cancel
        self.paths, self.counts, self.mtimes = files.columns()

    def hits(self) -> Hits:
        columns = self.paths, self.counts, self.mtimes
        return Hits(self.outcome, *columns, self.files.files_read, self.read_lines, self.rows)

    def search(self, files: Sequence[int], keep: int | None, budget: Budget) -> Hits:
        found, went = self.files.search(files, keep, limit_of(budget))
        self.outcome.add(*went[:3])
        return Found(found, self.options, self.outcome, budget.cancel).hits()

    def read_lines(self, ranges: Sequence[LineRange]) -> list[Lines]:
        # A spent budget leaves the matches found, so only cancelling stops this.
        wanted = [(part.file, part.after_line, part.take) for part in ranges]
        read, went = self.files.read(wanted, (None, self.cancel.check))
        self.outcome.add(*went[:3])
        parts = []
        for (file, _, take), lines in zip(wanted, read, strict=True):
            rows, offsets, context, skipped, stamp = lines
            path = self.paths[file]
            matches = [Match(path, *row) for row in rows]
            if context:
                around = [
                    ContextLine(number, line, raw, is_match, spans)
                    for (number, line, spans, raw), is_match in context
                ]
                attach_context(matches, around, self.options.lines_before, self.options.lines_after)
            more = len(rows) == take and skipped + take < self.counts[file]
            parts.append(Lines(matches, offsets, more, stamp))
        return parts

    def rows(self, files: Sequence[int], format: RowFormat, budget: Budget) -> Iterator[Chunk]:
        rows = self.files.rows(files, format)
        while True:
            chunk, went = rows.next(limit_of(budget))
            self.outcome.add(*went[:3])
            if not chunk:
                return
            yield chunk


# Brings a tree up to date for one search, where no events do, or says why it cannot be used. It
# takes scopes and globs of names. None means the search's own scopes, or all names.
Sweeper = Callable[[Sequence[Scope] | None, Sequence[str] | None], str | None]


class KernelEngine:
    """With `sweep`, each call first has the files that it selects compared with the disk."""

    def __init__(
        self,
        tree: _kernel.Tree | None,
        scan_reason: str | None = None,
        sweep: Sweeper | None = None,
    ) -> None:
        self.tree = tree
        self._scan_reason = scan_reason
        self._sweep = sweep

    def grep(
        self, options: GrepOptions, selection: Selection, keep: int | None, budget: Budget
    ) -> Hits:
        return self.find(options, selection, keep, budget, reads=True).hits()

    def candidates(self, options: GrepOptions, selection: Selection, budget: Budget) -> Candidates:
        found = self.find(options, selection, None, budget, reads=False)
        columns = found.paths, found.mtimes, found.files.binary()
        return Candidates(found.outcome, *columns, found.rows, found.search)

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        compiled = compile_selection(selection)
        tree = self._swept(selection.scopes, compiled.name_globs)
        paths, mtimes, total, stamps, went = _kernel.glob(
            tree, compiled, order, start, stop, limit_of(budget)
        )
        return Listing(self._of_names(went), paths, mtimes, total, stamps)

    def fuzzy(self, query: FuzzyQuery, selection: Selection, budget: Budget) -> FuzzyMatches:
        # People look for dot files by name.
        compiled = compile_selection(replace(selection, hidden=True, skip_vcs=True))
        tree = self._swept(selection.scopes, ())  # it reads only names
        hits, total, went = _kernel.fuzzy(tree, query, compiled, limit_of(budget))
        return FuzzyMatches(self._of_names(went), hits, total)

    def refresh(self) -> None:
        self._swept(None, None)

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        compiled = compile_selection(selection)
        tree = self._swept(selection.scopes, compiled.name_globs)
        (found, totals), went = _kernel.count_terms(tree, query, compiled, limit_of(budget))
        outcome = _outcome(went, None)

        def find_lines(files: Sequence[int]) -> list[TermLines]:
            # A spent budget leaves the files found, so only cancelling stops this.
            lines: list[TermLines] = []
            for file in files:  # one at a time, since a list of numbers is ten times an array
                (by_term,), went = found.lines([file], MAX_OCCURRENCES, (None, budget.cancel.check))
                outcome.add(*went[:3])
                lines.append([array("I", numbers) for numbers in by_term])
            return lines

        return TermCounts(outcome, list(map(CountedFile._make, found.files())), *totals, find_lines)

    def count_denied(self, selection: Selection, budget: Budget) -> int:
        tree = self._swept(selection.scopes, ())  # it reads only names
        kept: dict[int | None, int] = kept_count("denied", selection)
        if not tree or (count := kept.get(tree.names_clock())) is None:
            count, clock = _kernel.count_denied(
                tree, compile_selection(selection), limit_of(budget)
            )
            kept.clear()
            kept[clock] = count
        return count

    def why_left_out(self, absolute_path: str, selection: Selection) -> LeftOut | None:
        found = compile_selection(selection).why_left_out(absolute_path)
        return LeftOut(*found) if found else None

    def find(
        self,
        options: GrepOptions,
        selection: Selection,
        amount: int | None,
        budget: Budget,
        reads: bool,
    ) -> Found:
        """`amount` and `reads` are those of `_kernel.grep`."""
        compiled = compile_selection(selection)  # first, since a move counts from here on
        try:
            pattern = _kernel.Pattern(options, MAX_COMPILED_REGEX_BYTES, MAX_LINE_BYTES)
            if not selection.is_retry:
                pattern.check()
        except ValueError as error:
            raise PatternError(str(error)) from None
        tree = self._swept(selection.scopes, compiled.name_globs)
        files, went = _kernel.grep(tree, pattern, compiled, reads, amount, limit_of(budget))
        reason, walked_live = None, went[4]
        if walked_live or files.unindexed or not pattern.narrows:
            reason = self._scan_reason or _why_scanned(
                options, selection, pattern.narrows, walked_live, files.unindexed
            )
        return Found(files, options, _outcome(went, reason), budget.cancel)

    def _swept(
        self, scopes: Sequence[Scope] | None, name_globs: Sequence[str] | None
    ) -> _kernel.Tree | None:
        if self.tree and self._sweep and (problem := self._sweep(scopes, name_globs)):
            self.tree, self._scan_reason = None, problem
        return self.tree

    def _of_names(self, went: "_kernel._Outcome") -> Outcome:
        """The outcome of a search that reads only names."""
        *_, is_resident, walked_live = went
        is_from_memory = is_resident and not walked_live
        return _outcome(went, None if is_from_memory else self._scan_reason or _WALKED_LIVE)


def _outcome(went: "_kernel._Outcome", scan_reason: str | None) -> Outcome:
    return Outcome("index" if went[3] else "scan", scan_reason, *went[:3])


def compile_selection(selection: Selection) -> _kernel.Selection:
    globs, skipped_names = selection.globs, VCS_FOLDERS if selection.skip_vcs else ()
    # Skipping by name does what dsh's globs do, unless a scope starts inside such a folder.
    if skipped_names and any(
        not _VCS_NAMES.isdisjoint(scope.argument_path.replace(os.sep, "/").split("/"))
        for scope in selection.scopes
    ):
        globs += VCS_GLOBS
    types = selection.types, selection.type_globs
    switches = selection.hidden, selection.no_ignore
    try:
        chosen = _filter(selection.cwd, globs, types, *switches, skipped_names)
    except ValueError as error:
        raise PatternError(str(error)) from None
    access = selection.access
    gate = _gate(access.regexes, access.folders) if access else None
    return _kernel.Selection(selection, chosen, gate)


def _why_scanned(
    options: GrepOptions, selection: Selection, narrows: bool, walked_live: bool, unindexed: int
) -> str:
    """Why a search read what the index is there to spare it. `narrows` is the pattern's."""
    if options.invert:
        return "an inverted search can match in any file"
    if options.encoding not in (None, "auto"):
        return "the index does not hold the text in that encoding"
    if not narrows:
        return "the pattern has nothing for the index to look up"
    if selection.no_ignore:
        return "ignored files are not indexed, and were read directly"
    if walked_live:
        return _WALKED_LIVE
    if unindexed == sum(not scope.is_dir for scope in selection.scopes):
        return "a file that is named is read directly"
    files = "1 file is" if unindexed == 1 else f"{unindexed:,} files are"
    return f"{files} not indexed (just changed, very large, UTF-16 or ignored), and read directly"
