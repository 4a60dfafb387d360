"""The fallback engine: an installed ripgrep, run once for each scope.

A search only counts. A file is searched again when its lines are asked for.
"""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import suppress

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
from .lines import FoundFile, Reader, read_paths, read_records
from .process import RipgrepRun, below, exact_errors, grep_run, names, selection_flags
from .terms import count_terms

_SCAN_REASON = "the kernel is missing or has failed, and ripgrep has no index"
# In its debug log
_IGNORING = re.compile(r": ignoring (.*): Ignore\(IgnoreMatch\((\w+)(.*)")
_RULE = re.compile(r'from: Some\("(.*)"\), original: "(.*)", actual: ')
_ESCAPE = re.compile(r"\\(.)")


class _Search:
    """Runs of ripgrep over one selection, which share an outcome."""

    def __init__(self, selection: Selection, budget: Budget) -> None:
        self._selection, self._budget = selection, budget
        self.outcome = Outcome("ripgrep", _SCAN_REASON)

    def grep(self, options: GrepOptions) -> Reader:
        if options.max_count == 0:
            # ripgrep would stop before it looks at the pattern.
            checking = replace(options, max_count=1, mode="lines")
            list(grep_run(checking, [os.devnull], None, self._budget).read(read_records))
            return Reader(options, [], 0, self.outcome, self._budget.cancel)
        # Past the maximum, ripgrep would report the matches in the last one's context too.
        counting = replace(options, before=0, after=0) if options.max_count else options
        found: dict[str, FoundFile] = {}
        files_read = 0
        for scope, flags in self._scopes():
            # A file that is named is searched whole, even if it is binary.
            flags = flags if scope.is_dir else ["--text", *flags]
            run = grep_run(counting, flags, self._selection.cwd, self._budget)
            if options.mode == "unmatched":
                self._read_paths(scope, run, found)
            else:
                files_read += self._count_matches(scope, run, found)
        files = [it for it in found.values() if it.count or options.mode == "unmatched"]
        files.sort(key=lambda file: os.fsencode(file.display_path))
        return Reader(options, files, files_read, self.outcome, self._budget.cancel)

    def files(self) -> list[FoundFile]:
        """Every selected file, in the order of the walk."""
        found: dict[str, FoundFile] = {}
        for scope, flags in self._scopes():
            # One thread keeps that order. ripgrep's own sort would print nothing until the end,
            # and so nothing at all if time ran out.
            flags = ["--files", "--null", "--threads=1", *flags]
            self._read_paths(scope, RipgrepRun(flags, self._selection.cwd, self._budget), found)
        return list(found.values())

    def _scopes(self) -> Iterator[tuple[Scope, list[str]]]:
        for scope in self._selection.scopes:
            if not self.outcome.timed_out:
                yield scope, selection_flags(self._selection, scope)
        self.outcome.errors = sorted(set(self.outcome.errors))

    def _read_paths(self, scope: Scope, run: RipgrepRun, found: dict[str, FoundFile]) -> None:
        for printed in run.read(read_paths):
            self._add_file(scope, printed, found)
        self._add_outcome(scope, run)

    def _count_matches(self, scope: Scope, run: RipgrepRun, found: dict[str, FoundFile]) -> int:
        """Returns how many files ripgrep has searched."""
        file, searched = FoundFile("", ""), None
        for record in run.read(read_records):
            if record.type == "begin":
                file = self._add_file(scope, record.data.path.encode(), found)
            elif record.type == "match":
                file.count += record.data.lines.encode().count(b"\n", 0, -1) + 1
            elif record.type == "too long" and file.display_path in found:
                self.outcome.errors.append((file.display_path, errno.EFBIG))
            elif record.type == "summary":
                searched = record.data.stats["searches"]
        if searched is None and not run.timed_out:
            raise EngineError("ripgrep ended without finishing its answer")
        self._add_outcome(scope, run)
        return 0 if self._selection.access else searched or 0  # it would tell of denied files

    def _add_file(self, scope: Scope, printed: bytes, found: dict[str, FoundFile]) -> FoundFile:
        file = FoundFile(*names(scope, below(scope, os.fsdecode(printed))), printed)
        if self._allows(file.canonical_path):
            found[file.display_path] = file
            with suppress(OSError):
                info = os.stat(file.canonical_path)
                file.size, file.mtime_ns = info.st_size, info.st_mtime_ns
        return file

    def _allows(self, path: str) -> bool:
        """ripgrep cannot be told the rules, so what it finds in a denied file is dropped."""
        return self._selection.access is None or self._selection.access.refusal(path) is None

    def _add_outcome(self, scope: Scope, run: RipgrepRun) -> None:
        self.outcome.timed_out = run.timed_out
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
        return _Search(selection, budget).grep(options).hits()

    def candidates(self, options: GrepOptions, selection: Selection, budget: Budget) -> Candidates:
        """With no index, the only way to rule out a file is to search it."""
        reader = _Search(selection, budget).grep(options)
        hits = reader.hits()
        binary: list[bool | None] = [None] * len(hits.paths)
        return Candidates(hits.outcome, hits.paths, hits.mtimes, binary, hits.rows, reader.search)

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        search = _Search(selection, budget)
        files = search.files()
        if order == "path":
            files.sort(key=lambda it: os.fsencode(it.display_path))
        else:  # as in ripgrep, a file whose time cannot be read counts as the newest
            files.sort(key=lambda it: (it.mtime_ns is None, it.mtime_ns), reverse=order == "newest")
        paths, mtimes = [it.display_path for it in files], [it.mtime for it in files]
        return Listing(search.outcome, paths[start:stop], mtimes[start:stop], len(files))

    def refresh(self) -> None:
        """It holds nothing between searches."""

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        search = _Search(selection, budget)
        return count_terms(query, search.grep, search.outcome)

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


def _cause(selection: Selection, scope: Scope, rest: str) -> LeftOut | None:
    """Why ripgrep passes over a path below a scope."""
    parts = rest.split("/") if rest else []
    flags = ["--files", "--debug", f"--max-depth={len(parts)}", *selection_flags(selection, scope)]
    run = RipgrepRun(flags, selection.cwd, Budget(None, CancelToken()))
    list(run.read(read_paths))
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
