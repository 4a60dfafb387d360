"""Sends each path to the repository it belongs to. A fault there leaves its status unknown."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ..cancel import Budget, CancelToken
from ..errors import UsageError
from ..system import WINDOWS
from ..system.forking import Guard
from ..system.stamps import Stamp
from .content import ContentHasher
from .discovery import Location, Repositories
from .files import FAULTS
from .lookup import OUT_OF_TIME, StatusLookup, UndecidedError
from .repository import Repository, StatusCollector
from .since import comparison_with, merge_base_tree, submodule_tree
from .snapshot import names_below
from .trees import SUBMODULE

_BATCH = 500  # paths handled before the budget is checked and another thread gets its turn


class _Search(StatusCollector):
    """The state of one lookup, keyed by real path."""

    def __init__(self, budget: Budget, stamps: Mapping[str, Stamp | None]) -> None:
        super().__init__(budget, stamps)
        self.locations: dict[str, Location] = {}
        self.real_paths: dict[str, str] = {}  # where they differ from those given
        self.members: defaultdict[Repository, list[str]] = defaultdict(list)
        self.base_trees: dict[Repository, bytes | None] = {}

    def batches(self, paths: Sequence[str]) -> Iterator[Sequence[str]]:
        for start in range(0, len(paths), _BATCH):
            if self.budget.is_spent():
                self.mark_unknown(paths[start:], OUT_OF_TIME)
                return
            yield paths[start : start + _BATCH]


class GitStatuses:
    """Thread-safe. Every answer is checked against fresh stamps, so nothing has to be watched."""

    def __init__(self) -> None:
        self._guard = Guard()
        self._repositories = Repositories()
        self._hasher = ContentHasher()

    @property
    def memory_bytes(self) -> int:
        return self._repositories.memory_bytes + self._hasher.memory_bytes

    def warm(self, root: str) -> None:
        """Load the repository that holds `root` ahead of the first search."""
        self.lookup([os.path.join(root, ".git")], Budget(None, CancelToken()))

    def close(self) -> None:
        with self._guard.lock:
            self._repositories, self._hasher = Repositories(), ContentHasher()

    def lookup(
        self,
        paths: Sequence[str],
        budget: Budget,
        since: str | None = None,
        cwd: str | None = None,
        flat_root: str | None = None,
        stamps: Mapping[str, Stamp | None] | None = None,
    ) -> StatusLookup:
        """The statuses of absolute paths.

        With `since`, a path has one if it differs from the merge base of that commit and HEAD. The
        name is read as git would read it in `cwd`. If it means nothing there, that is a
        `UsageError`.

        No repository starts between `flat_root` and any of the files.
        """
        if WINDOWS and any("/" in path for path in paths):
            native = {path: path.replace("/", os.sep) for path in paths}
            found = self.lookup(list(native.values()), budget, since, cwd, flat_root)
            return found.with_given_paths(paths, native)
        search = _Search(budget, stamps or {})
        for batch in search.batches(paths):
            with self._guard.lock:
                if flat_root and since is None:
                    batch = self._check_tracked(batch, search, flat_root)
                self._check_in_nearest(batch, search)
        self._hasher.run_checks(search.checks, search.lookup, budget)
        if since is not None:
            self._compare_with_bases(search, since, cwd)
            self._hasher.run_checks(search.checks, search.lookup, budget)
        return search.lookup.with_given_paths(paths, search.real_paths)

    def _check_tracked(self, paths: Sequence[str], search: _Search, root: str) -> Sequence[str]:
        """Returns the paths that are still unanswered. The others need not be resolved."""
        try:
            repository = self._repositories.around(root, search.locations)
            return repository.check_tracked(paths, search) if repository else paths
        except FAULTS:
            return paths  # the slow path reports this error

    def _check_in_nearest(self, paths: Sequence[str], search: _Search) -> None:
        groups: defaultdict[Repository, list[str]] = defaultdict(list)
        for path in paths:
            try:
                repository, real = self._repositories.locate(path, search.locations)
            except FAULTS as error:
                search.mark_unknown([path], f"cannot find its repository: {error}")
                continue
            (groups[repository] if repository else search.lookup.outside).append(real)
            if real != path:
                search.real_paths[path] = real
        for repository, members in groups.items():
            search.members[repository] += members
            try:
                repository.check(members, search)
            except FAULTS as error:
                search.fail(repository.layout, members, error)

    def _compare_with_bases(self, search: _Search, since: str, cwd: str | None) -> None:
        home = self._repository_of(os.path.join(cwd, ".git"), search) if cwd else None
        refusals = []
        for repository in dict.fromkeys(filter(None, (home, *search.members))):
            members = list(dict.fromkeys(search.members[repository]))
            try:
                compare = comparison_with(self._base_tree(repository, home, since, search), search)
                for batch in search.batches(members):
                    with self._guard.lock:
                        repository.inspect(partial(compare, batch))
            except UsageError as error:
                refusals.append(error)
                # Another repository among the results need not know the name.
                if repository is home or (not home and len(refusals) == len(search.members)):
                    raise
                search.mark_unknown(members, str(error))
            except UndecidedError as error:
                search.mark_unknown(members, str(error))
            except FAULTS as error:
                search.fail(repository.layout, members, error)

    def _base_tree(
        self, repository: Repository, home: Repository | None, since: str, search: _Search
    ) -> bytes | None:
        """A submodule's base is the commit that its superproject's base records."""
        if repository not in search.base_trees:
            layout = repository.layout
            is_above = home and home.prefix.startswith(repository.prefix)
            outer = None if is_above else self._repository_of(layout.top, search)
            name = names_below(outer.prefix, [layout.top])[0] if outer else b""
            with self._guard.lock:
                entry = outer.inspect(lambda snapshot: snapshot.entry(name)) if outer else None
            if outer and entry and entry[4] == SUBMODULE:
                base = self._base_tree(outer, home, since, search)
                tree = submodule_tree(outer.layout, base, name, layout)
            else:
                tree = merge_base_tree(layout, since, search.budget)
            search.base_trees[repository] = tree
        return search.base_trees[repository]

    def _repository_of(self, path: str, search: _Search) -> Repository | None:
        with self._guard.lock:
            return self._repositories.locate(path, search.locations)[0]
