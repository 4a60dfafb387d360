"""A glob's results."""

from itertools import islice

from ..engine.base import FileOrder as EngineOrder
from ..options import GlobOptions
from ..results import GitStatus, GlobResult
from ..system.stamps import Stamp
from .cursor import Position, Ranking
from .filters import changed_among
from .order import FileOrder
from .result_set import ResultSet
from .selection import glob_warnings, selection_of


class GlobResults(ResultSet[GlobOptions, GlobResult]):
    _stamps: dict[str, Stamp | None]  # of the last page's files

    def git_statuses(self, paths: list[str]) -> dict[str, GitStatus]:
        return self.context.git_statuses({path: self._stamps.get(path) for path in paths})

    def _search(self, limit: int | None, position: Position | None) -> GlobResult:
        context, options = self.context, self.options
        selection = selection_of(options, context.cwd, context.scopes)
        context.warn(glob_warnings(selection.globs))
        start = position.mark if position else 0
        stop = None if limit is None else start + limit
        by: EngineOrder = "path" if options.order == "frecency" else options.order
        needs_all = options.filters_by_status or options.order == "frecency"
        span = (0, None) if needs_all else (start, stop)
        listing = context.engine.list_files(selection, by, *span, context.budget)
        self._stamps = dict(zip(listing.paths, listing.stamps, strict=False))

        paths, mtimes, total = listing.paths, listing.mtimes, listing.total
        if options.filters_by_status:
            kept = changed_among(context, options, paths)
            paths, mtimes, total = [paths[f] for f in kept], [mtimes[f] for f in kept], len(kept)
        ranking: Ranking = ()
        if options.order == "frecency":
            order = FileOrder(context, paths, mtimes, position, selection.globs)
            paths, ranking = [paths[f] for f in islice(order.files(), start, stop)], order.ranking
        elif needs_all:
            paths = paths[start:stop]

        end = start + len(paths)
        wants_hints = (
            context.defaults.hints and not total and not start and not listing.outcome.timed_out
        )
        return GlobResult(
            paths=paths,
            total=total,
            next_cursor=self._cursor(ranking, mark=end) if end < total else None,
            git_status=self.git_statuses(paths) if options.annotate else {},
            engine=listing.outcome.engine,
            scan_reason=context.tree.no_index_reason or listing.outcome.scan_reason,
            coverage=context.coverage(listing),
            hints=context.explain.glob_hints(context, options, listing.paths)
            if wants_hints
            else [],
            warnings=context.warnings,
        )
