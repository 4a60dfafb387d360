"""The searches whose results are paths: by a glob, and by a rough idea of the name."""

import os
import re
import unicodedata
from itertools import islice

from ..engine.base import FileOrder as EngineOrder
from ..engine.base import FuzzyQuery, Selection
from ..errors import UsageError
from ..options import GlobOptions, SearchOptions
from ..results import GitStatus, GlobResult, Hit, SearchResult
from ..system.paths import relative_to
from ..system.stamps import Stamp
from .cursor import Position, Ranking
from .filters import changed_among
from .order import FileOrder
from .result_set import ResultSet
from .selection import glob_warnings, require_directory, selection_of

# `file.py:42`, `file.py:42:7` and `file.py:42-50`, as compilers and people write them.
_LOCATION = re.compile(r"(?<=[^\s:]):([0-9]{1,9})(?:[:-][0-9]+)?:?\s*$")
_PATH_PART = re.compile("[^/]+/?")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Decides among like fits, but does not lift a scattered fit over a whole name (1000).
_TOP_BONUS = 200
_HALF_BONUS_RANK = 8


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


class FuzzyResults(ResultSet[SearchOptions, SearchResult]):
    def _start(self) -> None:
        if len(self.options.path) > 1:
            raise UsageError("a fuzzy search takes one path")
        super()._start()
        require_directory(self.context.scopes[0].canonical_path, "the path")

    def _search(self, limit: int | None, position: Position | None) -> SearchResult:
        context, options = self.context, self.options
        selection = context.selection()
        start = position.mark if position else 0
        stop = None if limit is None else start + limit
        location = _LOCATION.search(options.query)
        text = options.query[: location.start()] if location else options.query
        in_use = sorted(context.tree.ranker.in_use()) if context.defaults.frecency else []
        ranking = FileOrder(context, in_use, [0.0] * len(in_use), position).ranking
        query = FuzzyQuery(
            words=_words(text, selection),
            kind=options.kind,
            most=None if options.filters_by_status else stop,
            favoured=ranking,
        )
        fits = context.engine.fuzzy(query, selection, context.budget)

        # Going by rank, and not by the decaying score, keeps the order the same on every page.
        bonus = {path: _TOP_BONUS / (1 + at / _HALF_BONUS_RANK) for at, path in enumerate(ranking)}
        line = int(location[1]) if location else None
        hits = [
            Hit(
                path,
                is_dir,
                round((score + bonus.get(path, 0)) / 1000, 4),
                None if is_dir else line,
            )
            for path, is_dir, score in fits.hits
        ]
        total = fits.total
        if options.filters_by_status:
            files = [hit for hit in hits if not hit.is_dir]
            hits = [files[at] for at in changed_among(context, options, [f.path for f in files])]
            total = len(hits)
        hits = sorted(hits, key=lambda hit: (-hit.score, os.fsencode(hit.path)))[start:stop]
        statuses = context.git_statuses({hit.path: None for hit in hits if not hit.is_dir})
        for hit in hits:
            hit.git_status = statuses.get(hit.path)
        end = start + len(hits)
        return SearchResult(
            hits=hits,
            total=total,
            next_cursor=self._cursor(ranking, mark=end) if end < total else None,
            coverage=context.coverage(fits),
            hints=context.explain.fuzzy_hints(context, options, total)
            if context.defaults.hints and not start
            else [],
            warnings=context.warnings,
        )


def _words(text: str, selection: Selection) -> tuple[str, ...]:
    """The kernel matches paths from the scope down, so a pasted path loses what leads there."""
    text, scope = text.strip(), selection.scopes[0]
    text = relative_to(scope.canonical_path, text) or text.removeprefix(f"{scope.display_path}/")
    # The kernel reads a name's stray bytes as U+FFFD.
    text = _SURROGATE.sub("\ufffd", text).replace("\\", "/")
    text = unicodedata.normalize("NFC", text.lower())
    # The kernel takes a word that ends in a slash for the name of a folder.
    words = (word for part in text.split() for word in _PATH_PART.findall(part.rstrip("/")))
    return tuple(word for word in words if word not in ("./", "../"))
