"""Sends each path to the repository it belongs to. A fault there leaves its status unknown."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from threading import RLock

from ..cancel import Budget, CancelToken
from ..errors import UsageError
from ..system import WINDOWS
from ..system.forking import Guard
from ..system.stamps import Stamp
from .content import ContentHasher, PendingHashCheck
from .discovery import Location, Repositories
from .files import FAULTS
from .lookup import OUT_OF_TIME, StatusLookup, UndecidedError
from .repository import Repository
from .since import merge_base_tree, status_since, submodule_tree
from .snapshot import StatusOrCheck
from .trees import SUBMODULE, Staging, Tree

_BATCH = 500  # paths handled before the budget is checked and another thread gets its turn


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

        With `flat_root`, the paths are real, and no repository starts between it and any of them.
        `stamps` has those that the search has already taken.
        """
        if WINDOWS and any("/" in path for path in paths):
            native = {path: path.replace("/", os.sep) for path in paths}
            found = self.lookup(list(native.values()), budget, since, cwd, flat_root)
            return found.with_given_paths(paths, native)
        search = _Search(self._guard.lock, self._repositories, budget)
        search.compare_with_heads(paths, flat_root, stamps or {})
        self._hasher.run_checks(search.checks, search.found, budget)
        if since is not None:
            search.compare_with_bases(since, cwd)
            self._hasher.run_checks(search.checks, search.found, budget)
        return search.found.with_given_paths(paths, search.real_paths)


class _Search:
    """One lookup. It goes by real paths, and holds the lock while it uses a repository."""

    def __init__(self, lock: RLock, repositories: Repositories, budget: Budget) -> None:
        self.found = StatusLookup()
        self.checks: list[PendingHashCheck] = []  # to be run when no lock is held
        self.real_paths: dict[str, str] = {}  # where they differ from those given
        self._lock, self._repositories, self._budget = lock, repositories, budget
        self._locations: dict[str, Location] = {}
        self._members: defaultdict[Repository, list[str]] = defaultdict(list)
        self._base_trees: dict[Repository, bytes | None] = {}

    def compare_with_heads(
        self, paths: Sequence[str], flat_root: str | None, stamps: Mapping[str, Stamp | None]
    ) -> None:
        for batch in self._batches(paths):
            with self._lock:
                for repository, members in self._by_repository(batch, flat_root).items():
                    self._members[repository] += members
                    try:
                        if unproved := repository.without_known_clean(members, stamps):
                            self._compare_with_head(repository, unproved)
                    except FAULTS as error:
                        self._fail(repository, members, error)

    def compare_with_bases(self, since: str, cwd: str | None) -> None:
        """Revise the statuses that were found against HEAD."""
        home = self._repository_of(os.path.join(cwd, ".git")) if cwd else None
        refusals = 0
        for repository in dict.fromkeys(filter(None, (home, *self._members))):
            members = list(dict.fromkeys(self._members[repository]))
            try:
                tree = Tree(repository.layout.common_dir, self._base_tree(repository, home, since))
                self._compare_with_base(repository, members, tree)
            except UsageError as error:
                refusals += 1
                # Another repository among the results need not know the name.
                if repository is home or (not home and refusals == len(self._members)):
                    raise
                self.found.mark_unknown(members, str(error))
            except UndecidedError as error:
                self.found.mark_unknown(members, str(error))
            except FAULTS as error:
                self._fail(repository, members, error)

    def _batches(self, paths: Sequence[str]) -> Iterator[Sequence[str]]:
        for start in range(0, len(paths), _BATCH):
            if self._budget.is_spent():
                self.found.mark_unknown(paths[start:], OUT_OF_TIME)
                return
            yield paths[start : start + _BATCH]

    def _by_repository(
        self, paths: Sequence[str], flat_root: str | None
    ) -> Mapping[Repository, Sequence[str]]:
        if flat_root:
            with suppress(*FAULTS):  # which the loop below reports
                if repository := self._repositories.around(flat_root, self._locations):
                    return {repository: paths}
        groups: defaultdict[Repository, list[str]] = defaultdict(list)
        for path in paths:
            try:
                repository, real = self._repositories.locate(path, self._locations)
            except FAULTS as error:
                self.found.mark_unknown([path], f"cannot find its repository: {error}")
                continue
            (groups[repository] if repository else self.found.outside).append(real)
            if real != path:
                self.real_paths[path] = real
        return groups

    def _compare_with_head(self, repository: Repository, paths: Sequence[str]) -> None:
        names, clean = repository.names(paths), repository.clean
        with repository.snapshot() as snapshot:
            entries = snapshot.index.find(snapshot.fd, names)
            for path, name, entry in zip(paths, names, entries, strict=True):
                try:
                    if entry:
                        self._add(path, snapshot.tracked_status(path, name, entry, clean))
                    else:
                        self._add(path, snapshot.status_of(path, name))
                except FAULTS as error:
                    self._fail(repository, [path], error)

    def _compare_with_base(self, repository: Repository, paths: Sequence[str], tree: Tree) -> None:
        base = None
        for batch in self._batches(paths):
            with self._lock, repository.snapshot() as snapshot:
                if base is None or base.index is not snapshot.index:  # git has written since
                    base = Staging(tree, snapshot.index)
                for path, name in zip(batch, repository.names(batch), strict=True):
                    try:
                        if path not in self.found.unknown:
                            status = self.found.statuses.pop(path, None)
                            self._add(path, status_since(snapshot, base, path, name, status))
                    except FAULTS as error:
                        self._fail(repository, [path], error)

    def _base_tree(
        self, repository: Repository, home: Repository | None, since: str
    ) -> bytes | None:
        """A submodule's base is the commit that its superproject's base records."""
        if repository not in self._base_trees:
            layout, entry = repository.layout, None
            is_above = home and home.prefix.startswith(repository.prefix)
            if outer := None if is_above else self._repository_of(layout.top):
                (name,) = outer.names([layout.top])
                with self._lock, outer.snapshot() as snapshot:
                    entry = snapshot.entry(name)
            if outer and entry and entry[4] == SUBMODULE:
                base = self._base_tree(outer, home, since)
                tree = submodule_tree(outer.layout, base, name, layout)
            else:
                tree = merge_base_tree(layout, since, self._budget)
            self._base_trees[repository] = tree
        return self._base_trees[repository]

    def _repository_of(self, path: str) -> Repository | None:
        with self._lock:
            return self._repositories.locate(path, self._locations)[0]

    def _add(self, path: str, status: StatusOrCheck) -> None:
        if isinstance(status, PendingHashCheck):
            self.checks.append(status)
        elif status:
            self.found.statuses[path] = status

    def _fail(self, repository: Repository, paths: Sequence[str], error: Exception) -> None:
        reason = f"cannot read the repository in {repository.layout.top}: {error}"
        self.found.mark_unknown(paths, reason)
