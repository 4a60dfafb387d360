"""The fallback engine: an installed ripgrep, run once for each scope.

A search counts every match but holds the records of only a few files. Any other file is searched
again if its lines are asked for.
"""

import errno
import os
import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from ...cancel import Budget, CancelToken
from ...errors import EngineError
from ...options import GrepOptions
from ...system.paths import relative_to
from ..base import (
    Candidates,
    FileOrder,
    FuzzyMatches,
    FuzzyQuery,
    Hits,
    LeftOut,
    Listing,
    Outcome,
    Scope,
    Selection,
    TermCounts,
    TermQuery,
)
from . import lines
from .lines import MatchedFile, Reader, mtime_ns
from .process import RipgrepRun, below, exact_errors, grep_run, names, selection_flags
from .terms import count_terms

_HELD_BYTES_PER_LINE = 2048
_SCAN_REASON = "the kernel is missing or has failed, and ripgrep has no index"
# In its debug log
_IGNORING = re.compile(r": ignoring (.*): Ignore\(IgnoreMatch\((\w+)(.*)")
_RULE = re.compile(r'from: Some\("(.*)"\), original: "(.*)", actual: ')
_ESCAPE = re.compile(r"\\(.)")


class _Search:
    """One run of ripgrep for each scope, and the files that they have found."""

    def __init__(self, selection: Selection, budget: Budget) -> None:
        self._selection, self._budget = selection, budget
        self._files: dict[str, MatchedFile] = {}
        self._files_read = 0
        self._room = 0  # bytes of records that can still be held
        self.outcome = Outcome("ripgrep", _SCAN_REASON)

    def grep(self, options: GrepOptions, keep: int | None) -> Reader:
        counting, self._room = options, sys.maxsize if keep is None else keep * _HELD_BYTES_PER_LINE
        if options.max_count == 0:
            # ripgrep would stop before it looks at the pattern.
            checking = replace(options, max_count=1, mode="lines")
            list(grep_run(checking, [os.devnull], None, self._budget).read())
            return Reader(options, [], 0, self.outcome, self._budget.cancel)
        if options.max_count and options.lines_after:
            # ripgrep would report the matches in the last one's context as matches too.
            counting, self._room = replace(options, before=0, after=0), 0
        for scope, flags in self._scopes():
            # A file that is named is searched whole, even if it is binary.
            flags = flags if scope.is_dir else ["--text", *flags]
            run = grep_run(counting, flags, self._selection.cwd, self._budget)
            if options.mode == "unmatched":
                self._read_paths(scope, run)
            else:
                self._read_records(options, scope, run)
        files = [it for it in self._files.values() if it.count or options.mode == "unmatched"]
        files.sort(key=lambda file: os.fsencode(file.display_path))
        return Reader(options, files, self._files_read, self.outcome, self._budget.cancel)

    def mtimes(self) -> dict[str, int | None]:
        """Of every selected file, in the order of the walk."""
        for scope, flags in self._scopes():
            # One thread keeps that order. ripgrep's own sort would print nothing until the end,
            # and so nothing at all if time ran out.
            flags = ["--files", "--null", "--threads=1", *flags]
            self._read_paths(scope, RipgrepRun(flags, self._selection.cwd, self._budget))
        return {path: mtime_ns(file.canonical_path) for path, file in self._files.items()}

    def _scopes(self) -> Iterator[tuple[Scope, list[str]]]:
        for scope in self._selection.scopes:
            if not self.outcome.timed_out:
                yield scope, selection_flags(self._selection, scope)
        self.outcome.errors = sorted(set(self.outcome.errors))

    def _read_paths(self, scope: Scope, run: RipgrepRun) -> None:
        for printed in run.read(lines.read_paths):
            self._add_file(scope, os.fsdecode(printed))
        self.outcome.timed_out = run.timed_out
        self._add_errors(scope, run)

    def _read_records(self, options: GrepOptions, scope: Scope, run: RipgrepRun) -> None:
        hit = MatchedFile("", "")
        allowed = 0
        finished = False
        for record in run.read(lines.read_records):
            if record.startswith(lines.MATCH):
                if allowed:
                    allowed -= 1
                    hit.count += lines.line_count(record) if options.multiline else 1
                self._hold(hit, record)
            elif record.startswith(lines.CONTEXT):
                self._hold(hit, record)
            elif record.startswith(lines.BEGIN):
                hit = self._add_file(scope, lines.path_of(record))
                allowed = options.max_count or sys.maxsize
            elif record is lines.TOO_LONG and hit.display_path in self._files:
                self.outcome.errors.append((hit.display_path, errno.EFBIG))
            elif record.endswith(lines.SUMMARY_END):
                if not self._selection.access:  # else its count would tell of denied files
                    self._files_read += lines.files_searched(record)
                finished = True
        if not (finished or run.timed_out):
            raise EngineError("ripgrep ended without finishing its answer")
        self.outcome.timed_out = run.timed_out and not finished
        self._add_errors(scope, run)

    def _add_file(self, scope: Scope, printed: str) -> MatchedFile:
        shown, real = names(scope, below(scope, printed))
        hit = MatchedFile(shown, real, os.fsencode(printed), 0, [] if self._room else None)
        if self._allows(real):
            self._files[shown] = hit
        return hit

    def _hold(self, hit: MatchedFile, record: bytes) -> None:
        if hit.held is not None and len(record) <= self._room:
            self._room -= len(record)
            hit.held.append(record)
        else:
            hit.held = None

    def _allows(self, path: str) -> bool:
        """ripgrep cannot be told the rules, so what it finds in a denied file is dropped."""
        return self._selection.access is None or self._selection.access.refusal(path) is None

    def _add_errors(self, scope: Scope, run: RipgrepRun) -> None:
        for rest, number in exact_errors(scope, run.errors):
            shown, real = names(scope, rest)
            if not self._allows(real):
                continue
            if number != errno.ENOENT or not rest or os.path.islink(real):
                self.outcome.errors.append((shown, number))
            else:
                # The message does not say whether it was a deleted file or a renamed folder.
                self.outcome.tree_changed = True


class RipgrepEngine:
    def grep(
        self, options: GrepOptions, selection: Selection, keep: int | None, budget: Budget
    ) -> Hits:
        return _Search(selection, budget).grep(options, keep).hits()

    def candidates(self, options: GrepOptions, selection: Selection, budget: Budget) -> Candidates:
        """With no index, the only way to rule out a file is to search it."""
        reader = _Search(selection, budget).grep(options, 0)
        hits = reader.hits()
        binary: list[bool | None] = [None] * len(hits.paths)
        return Candidates(hits.outcome, hits.paths, hits.mtimes, binary, hits.rows, reader.search)

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        search = _Search(selection, budget)
        files = search.mtimes()
        paths = _ordered(files, order)[start:stop]
        return Listing(search.outcome, paths, [(files[it] or 0) / 1e9 for it in paths], len(files))

    def refresh(self) -> None:
        """It holds nothing between searches."""

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        return count_terms(lambda each: _Search(selection, budget).grep(each, 0), query)

    def count_denied(self, selection: Selection, budget: Budget) -> int:
        every = self.list_files(replace(selection, access=None), "path", 0, 0, budget).total
        return every - self.list_files(selection, "path", 0, 0, budget).total

    def why_left_out(self, absolute_path: str, selection: Selection) -> LeftOut | None:
        causes = [
            _cause(selection, scope, rest)
            for scope in selection.scopes
            if (rest := relative_to(scope.canonical_path, absolute_path)) is not None
        ]
        return causes[0] if causes and all(causes) else None

    def fuzzy(self, query: FuzzyQuery, selection: Selection, budget: Budget) -> FuzzyMatches:
        raise EngineError(
            "fuzzy search needs surefind's kernel, which is missing or has failed; "
            "reinstall surefind, or use glob or find_file"
        )


def _ordered(files: dict[str, int | None], order: FileOrder) -> list[str]:
    if order == "path":
        return sorted(files, key=os.fsencode)
    # As in ripgrep, a file whose time cannot be read counts as the newest.
    return sorted(
        files, key=lambda path: (files[path] is None, files[path] or 0), reverse=order == "newest"
    )


def _cause(selection: Selection, scope: Scope, rest: str) -> LeftOut | None:
    """Why ripgrep passes over a path below a scope."""
    parts = rest.split("/") if rest else []
    flags = ["--files", "--debug", f"--max-depth={len(parts)}", *selection_flags(selection, scope)]
    run = RipgrepRun(flags, selection.cwd, Budget(None, CancelToken()))
    list(run.read())
    skipped = {below(scope, path): (kind, text) for path, kind, text in _IGNORING.findall(run.log)}
    for depth in range(1, len(parts) + 1):
        way = "/".join(parts[:depth])
        shown, real = names(scope, way)
        if not selection.follow and os.path.islink(real):
            return LeftOut(shown, "link")
        kind, details = skipped.get(way, ("", ""))
        if kind == "Gitignore" and (rule := _RULE.search(details)):
            file, text = (_ESCAPE.sub(r"\1", part) for part in rule.groups())
            file = os.path.normpath(os.path.join(selection.cwd, file)).replace(os.sep, "/")
            return LeftOut(shown, "ignored", text, file)
        if kind:
            return LeftOut(shown, "hidden") if kind == "Hidden" else None
    return None
