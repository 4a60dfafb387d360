"""The order of a result's files: by frecency, then source before the rest, then by path."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, dropwhile, filterfalse

from ..frecency.signals import BULK_WRITE
from ..git.layout import linked_worktrees_below
from ..results import Score
from .context import SearchContext
from .cursor import Position
from .file_kinds import FileKind, kind_of, kind_of_folder

# Past this many, files lose their score. No reader gets that far by rank.
_MAX_RANKED = 2000
# Files written this close together are equally recent, though their whole seconds may differ.
_SAME_WRITE_SECONDS = 1.0
# A file that was written with many others, as in a checkout, scores less than this.
_LEAST_WRITE_IN_USE = 0.1
_WILDCARDS = re.compile(r"[*?]+")


class FileOrder:
    """Orders `paths`, which are sorted. Only as many are classed as are asked for."""

    def __init__(
        self,
        context: SearchContext,
        paths: Sequence[str],
        mtimes: Sequence[float],
        position: Position | None = None,
        globs: Sequence[str] = (),
        counts: Sequence[int] = (),
    ) -> None:
        """With `counts`, the highest come first, in place of the files in use."""
        self._context = context
        self._paths = paths
        self._globs = globs
        self._has_tiers = context.defaults.frecency and len(paths) > 1
        self._worktrees = worktrees_in(context) if paths else []
        scores = frecency_scores(context, paths, mtimes)
        self.scores = {paths[file]: score for file, score in scores.items()}
        self._ranked = self._rank(scores, mtimes) if scores else {}
        if counts:
            most = heapq.nlargest(_MAX_RANKED, range(len(paths)), key=counts.__getitem__)
            self._ranked = {paths[file]: file for file in most}
        # A later page keeps the ranking that the first had.
        self.ranking, self.given = context.tree.cursors.start(position, tuple(self._ranked))
        if position:
            file_of = {path: file for file, path in enumerate(paths)}
            self._ranked = {path: file_of[path] for path in self.ranking if path in file_of}

    def files(self, resume_at: str = "") -> Iterator[int]:
        """Indexes into the paths, from `resume_at` on."""
        paths, ranking, ranked = self._paths, self.ranking, self._ranked
        rest = self._by_tier(filterfalse(set(ranked.values()).__contains__, range(len(paths))))
        if not resume_at:
            return chain(ranked.values(), rest)
        if resume_at in ranking:
            remaining = ranking[ranking.index(resume_at) :]
            return chain((ranked[path] for path in remaining if path in ranked), rest)
        start = self._key(resume_at)
        return dropwhile(lambda file: self._key(paths[file]) < start, rest)

    def in_use(self) -> Iterator[int]:
        """The files that were themselves read or written lately, best first."""
        for path, file in self._ranked.items():
            if self.scores[path].access or self.scores[path].modification >= _LEAST_WRITE_IN_USE:
                yield file

    def worktree_of(self, path: str) -> str | None:
        """The linked worktree below the scope that holds a file, which thus has a copy."""
        for top in self._worktrees:
            if path.startswith(f"{top}/"):
                return top
        return None

    def _rank(self, scores: dict[int, Score], mtimes: Sequence[float]) -> dict[str, int]:
        """The scored files, best first, by path."""
        paths = self._paths
        best = sorted(scores, key=lambda file: (-scores[file].total, file))[:_MAX_RANKED]
        keys = {}
        leader = group = -1
        for file in best:
            score = scores[file]
            if self._worktrees and not score.access and self.worktree_of(paths[file]):
                continue
            if leader < 0 or not (
                (score.access, score.nearness) == (scores[leader].access, scores[leader].nearness)
                and (
                    score.modification == scores[leader].modification
                    or abs(mtimes[file] - mtimes[leader]) < _SAME_WRITE_SECONDS
                )
            ):
                leader, group = file, group + 1
            keys[file] = group, self._tier(paths[file])
        return {paths[file]: file for file in sorted(keys, key=keys.__getitem__)}

    def _by_tier(self, files: Iterator[int]) -> Iterator[int]:
        paths, later = self._paths, []
        # A tree can start with thousands of docs, whose names need no look unless they are reached.
        folders_decide = self._has_tiers and not any(self._asked_for)
        for file in files:
            path = paths[file]
            if (folders_decide and kind_of_folder(path.rpartition("/")[0])) or self._tier(path):
                later.append(file)
            else:
                yield file
        yield from sorted(later, key=lambda file: self._tier(paths[file]))

    def _key(self, path: str) -> tuple[int, bytes]:
        return self._tier(path), os.fsencode(path)

    def _tier(self, path: str) -> int:
        if not self._has_tiers:
            return 0
        kind = kind_of(path)
        tier = 0 if kind and kind in self._asked_for else kind
        return tier + len(FileKind) if self._worktrees and self.worktree_of(path) else tier

    @cached_property
    def _asked_for(self) -> set[FileKind]:
        """The kinds that the paths or globs name, which then count as source."""
        scopes = self._context.scopes
        named = [
            kind_of_folder(s.display_path) if s.is_dir else kind_of(s.display_path) for s in scopes
        ]
        for glob in self._globs:
            if not glob.startswith("!"):
                named += [kind_of(_WILDCARDS.sub(filler, glob)) for filler in ("x", "_.x")]
                named.append(kind_of_folder(_WILDCARDS.sub("", glob)))
        return set(named)


def worktrees_in(context: SearchContext) -> list[str]:
    """The linked worktrees in the tree, but for one that the search is confined to."""
    return [
        top
        for top in linked_worktrees_below(context.root)
        if not any(f"{scope.display_path}/".startswith(f"{top}/") for scope in context.scopes)
    ]


def frecency_scores(
    context: SearchContext, paths: Sequence[str], mtimes: Sequence[float]
) -> dict[int, Score]:
    if not context.defaults.frecency or not paths:
        return {}
    among_results: Counter[int] = Counter()

    def count_modified_in(second: int) -> int:
        # The results are all that is known of a part of the tree that is not resident.
        in_tree = context.resident.count_modified_in(second) if context.resident else 0
        if not among_results and in_tree < BULK_WRITE:
            among_results.update(map(int, mtimes))
        return max(among_results[second], in_tree)

    scores = context.tree.ranker.score(paths, mtimes, count_modified_in)
    context.warn([context.tree.ranker.warning])
    return scores
