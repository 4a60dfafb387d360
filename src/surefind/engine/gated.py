"""The engine that a caller with an `Access` gets. No search can go round it."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from ..access import Access
from ..cancel import Budget
from ..options import GrepOptions
from .base import (
    Candidates,
    Engine,
    FileOrder,
    FuzzyMatches,
    FuzzyQuery,
    Hits,
    LeftOut,
    Listing,
    Selection,
    TermCounts,
    TermQuery,
)


class GatedEngine:
    """Drops the scopes that are denied, and has the engine pass over what is denied below them.

    `report` is told how many more files were left out, whenever a call reaches further than those
    before it. They are counted by name alone, so the number says nothing of what they hold.
    """

    def __init__(
        self,
        engine: Engine,
        access: Access,
        absolute: Callable[[str], str],
        report: Callable[[int, int], None],
    ) -> None:
        self._engine, self._access = engine, access
        self._absolute, self._report = absolute, report
        self._counted: set[object] = set()
        self._denied = 0
        self.refresh, self.count_denied = engine.refresh, engine.count_denied

    def grep(
        self, options: GrepOptions, selection: Selection, keep: int | None, budget: Budget
    ) -> Hits:
        hits = self._engine.grep(options, self._gated(selection, budget), keep, budget)
        self._see(hits.paths)
        return hits

    def candidates(self, options: GrepOptions, selection: Selection, budget: Budget) -> Candidates:
        found = self._engine.candidates(options, self._gated(selection, budget), budget)
        self._see(found.paths)
        return found

    def list_files(
        self, selection: Selection, order: FileOrder, start: int, stop: int | None, budget: Budget
    ) -> Listing:
        # Here the globs are what is searched for, so the count must not heed them.
        gated = replace(self._gated(replace(selection, globs=()), budget), globs=selection.globs)
        return self._engine.list_files(gated, order, start, stop, budget)

    def fuzzy(self, query: FuzzyQuery, selection: Selection, budget: Budget) -> FuzzyMatches:
        reach = replace(selection, hidden=True, skip_vcs=True)
        return self._engine.fuzzy(query, self._gated(reach, budget), budget)

    def count_terms(self, query: TermQuery, selection: Selection, budget: Budget) -> TermCounts:
        counts = self._engine.count_terms(query, self._gated(selection, budget), budget)
        self._see(file.path for file in counts.files)
        return counts

    def why_left_out(self, absolute_path: str, selection: Selection) -> LeftOut | None:
        found = self._engine.why_left_out(absolute_path, selection)
        if found and found.rule_file and not self._access.allows(found.rule_file):
            return replace(found, rule=None)  # a rule is a line of that file
        return found

    def _see(self, paths: Iterable[str]) -> None:
        if self._access.seen is not None:
            self._access.seen.update(map(self._absolute, paths))

    def _gated(self, selection: Selection, budget: Budget) -> Selection:
        scopes = tuple(it for it in selection.scopes if not self._access.refusal(it.canonical_path))
        gated = replace(selection, scopes=scopes, access=self._access)
        folders = tuple(scope.canonical_path for scope in scopes if scope.is_dir)
        reach = folders, selection.hidden, selection.no_ignore, selection.follow
        if folders and reach not in self._counted and (self._access.rules or selection.follow):
            self._counted.add(reach)
            by_rule = replace(gated, access=Access(self._access.folders, self._access.rules))
            denied = self._engine.count_denied(by_rule, budget)
            if denied > self._denied:
                self._report(denied - self._denied, self._denied)
                self._denied = denied
        return gated
